"""Measured delays: read from recordings, `doctor` or a table, and drawn for each simulated request."""
