"""Who a visitor is, who may use the server, and how much."""
