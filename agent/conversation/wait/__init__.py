"""How long a silence must last to end a turn, and the chance that the turn is over."""
