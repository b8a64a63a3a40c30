"""The language model's calls as the event log holds them. docs/fusion.md has the fields."""

from collections.abc import Sequence
from typing import Any

from agent.fusion.search import ScoringCall

FRAME_MS = 20
SHOWN_HYPOTHESES = 5
SHOWN_WORDS = 6


def describe(calls: Sequence[ScoringCall], first: int, greedy: str, text: str) -> dict[str, Any]:
    """Leaves out the calls before `first`, which are in the log already."""
    return {
        "first": first,
        "calls": [_call(call) for call in calls[first:]],
        "greedy": greedy,
        "text": text,
        "lm_calls": len(calls),
        "lm_scored": sum(call.scored for call in calls),
    }


def _call(call: ScoringCall) -> dict[str, Any]:
    before = [hypothesis.text for hypothesis in call.before]

    def ending(text: str) -> str:
        words = text.split()
        return " ".join(["…"] * (len(words) > SHOWN_WORDS) + words[-SHOWN_WORDS:])

    shown = [
        {
            "text": ending(hypothesis.text),
            "acoustic": round(hypothesis.acoustic, 1),
            "fused": round(hypothesis.fused, 1),
            "rank": rank,
            "was": before.index(hypothesis.text) if hypothesis.text in before else len(before),
        }
        for rank, hypothesis in enumerate(call.after)
        if rank < SHOWN_HYPOTHESES or hypothesis.text == before[0]  # always show the previous best
    ]
    return {"at_ms": call.frame * FRAME_MS, "scored": call.scored, "hypotheses": shown}
