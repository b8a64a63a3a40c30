"""Keeps a model from claiming an act that no tool did or a price that nothing gave, and within its limits.

It checks wording. A true reply must never be altered, so words that may be about something other than the
caller's booking or order pass, and so can an unusual false claim.
"""

from agent.personas.dialogue.claims.check import checked

__all__ = ["checked"]
