"""Recorded calls, from any agent: who spoke when, the turns, and the event log that tells them."""
