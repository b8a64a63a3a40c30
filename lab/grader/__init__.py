"""Runs a student's Drafter inside the real machine, in the simulator, and says what went wrong."""
