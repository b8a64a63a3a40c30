"""Written forms, such as "$4.50" and "2位", as people say them."""
