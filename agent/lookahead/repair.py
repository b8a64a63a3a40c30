"""Repair (PredGen, arXiv 2506.15556): the reply to an earlier wording is a guess at the reply to this one."""

from collections.abc import Sequence

from agent.lookahead.guessing import GuessedToken

MOST_TOKENS = 8  # in one pass: enough for a usual first chunk, and each one makes the pass slower
_ODDS = 0.8  # that a token stands, if those before it did


def rest_of(earlier: Sequence[int], reply: Sequence[int], deepest: int) -> list[GuessedToken]:
    """How the earlier reply goes on, for as long as this one has agreed with it."""
    if list(earlier[: len(reply)]) != list(reply):
        return []
    rest = tuple(earlier[len(reply) :][: min(deepest, MOST_TOKENS)])
    return [GuessedToken(rest[:length], _ODDS**length) for length in range(1, len(rest) + 1)]
