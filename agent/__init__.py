"""A speculating voice agent. Nothing in this package imports Django."""
