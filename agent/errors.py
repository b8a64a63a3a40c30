class AgentError(Exception):
    """A failure whose message is for the user: one line that names the cause and what to do."""
