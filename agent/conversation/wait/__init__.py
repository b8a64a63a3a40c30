"""How long a silence must last to end a turn, and the chance that the turn is over."""

from agent.conversation.wait.length import EAGER_SHARE, Wait

__all__ = ["EAGER_SHARE", "Wait"]
