"""Each turn's gap, saving and waste, folded from the event log."""

from agent.conversation.ledger.accounts import MILESTONES, Ledger

__all__ = ["MILESTONES", "Ledger"]
