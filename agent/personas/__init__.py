"""The agents that one can talk to."""
