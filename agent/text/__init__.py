"""What the agent knows about words, in English and Chinese."""
