"""From the user's words to a tool call."""
