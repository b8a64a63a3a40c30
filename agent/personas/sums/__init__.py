"""Exact arithmetic on the user's words. It has no side effect, so its answers can be drafted."""
