"""Records an agent's sessions for specdemo's timeline. Import the module for your framework."""
