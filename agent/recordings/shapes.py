"""The fields of each event that a replay reads. Other events and other fields may hold any JSON."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from agent.errors import AgentError

LATEST_MS = 12 * 3_600_000
LONGEST_TEXT = 10_000
DEEPEST_NESTING = 32
MOST_GUESSES = 64
MOST_PASSAGES = 20
MOST_CALLS = 5000


@dataclass(frozen=True)
class Kind:
    wanted: str
    fits: Callable[[Any], bool]

    def or_null(self) -> "Kind":
        return Kind(f"{self.wanted}, or null", lambda value: value is None or self.fits(value))


Shape = Mapping[str, "Kind | Shape"]


def _number(lowest: int, highest: int) -> Kind:
    return Kind(
        f"a number from {lowest} to {highest}",
        lambda value: type(value) in (int, float) and lowest <= value <= highest,
    )


def _list(most: int, item: Kind | None = None) -> Kind:
    return Kind(
        f"a list of at most {most}" + (f", each {item.wanted}" if item else ""),
        lambda value: (
            isinstance(value, list) and len(value) <= most and (not item or all(map(item.fits, value)))
        ),
    )


def _is_term(value: Any) -> bool:
    # The page looks terms up in plain objects, and every JavaScript object has a `constructor`.
    return isinstance(value, str) and value != "constructor" and bool(re.fullmatch("[a-z][-_a-z0-9]*", value))


def _are_levels(value: Any) -> bool:
    return isinstance(value, list) and all(LEVEL.fits(level) for level in value)


WHOLE = Kind("a whole number, 0 or more", lambda value: type(value) is int and 0 <= value < 2**53)
TEXT = Kind(
    f"text of at most {LONGEST_TEXT} characters",
    lambda value: isinstance(value, str) and len(value) <= LONGEST_TEXT,
)
TERM = Kind("a term in lower case", _is_term)
FLAG = Kind("true or false", lambda value: isinstance(value, bool))
MS = _number(-LATEST_MS, LATEST_MS)  # what is dated back can fall before the log's start
AMOUNT = _number(0, 10**12)
LEVEL = _number(0, 100)

FIGURES: Shape = {
    "gap_ms": MS.or_null(),
    "saved_ms": MS,
    "drafts": WHOLE,
    **{
        f"{fate}_{name}": kind
        for fate in ("used", "wasted")
        for name, kind in {
            "requests": WHOLE,
            "tokens": WHOLE,
            "tts_characters": WHOLE,
            "prompt_tokens": WHOLE,
            "cost": AMOUNT.or_null(),
            "cost_estimated": FLAG,
        }.items()
    },
}
_GUESS: Shape = {"text": TEXT, "parent": WHOLE.or_null(), "chance": _number(0, 1), "accepted": FLAG}
_PASSAGE: Shape = {"source": TEXT, "title": TEXT, "text": TEXT}
_SCORE = _number(-(10**6), 10**6)
_HYPOTHESIS: Shape = {"text": TEXT, "acoustic": _SCORE, "fused": _SCORE, "rank": WHOLE, "was": WHOLE}
_SCORES = Kind(
    "an object of numbers",
    lambda value: isinstance(value, dict) and all(map(_SCORE.fits, value.values())),
)
_DRAFT: Shape = {"rationale": TEXT, "answer": TEXT, "scores": _SCORES}
EVERY_EVENT: Shape = {"type": TEXT, "seq": WHOLE, "t_ms": _number(0, LATEST_MS)}
EVENTS: dict[str, Shape] = {
    "ready": {"language": TERM, "settings": {"mode": TERM}},
    "settings_changed": {"settings": {"mode": TERM}},
    "levels": {
        "source": TERM,
        "at_ms": MS,
        "step_ms": _number(1, 100),
        "levels": Kind("a list of numbers from 0 to 100", _are_levels),
    },
    "speech_started": {"stretch": WHOLE, "at_ms": MS},
    "speech_ended": {"stretch": WHOLE, "at_ms": MS},
    "transcript": {"stretch": WHOLE, "text": TEXT, "final": FLAG, "aside": TERM.or_null()},
    "wait_started": {"from_ms": MS, "until_ms": MS, "cue": TEXT.or_null()},
    "draft_started": {"reply": WHOLE, "turn": WHOLE, "text": TEXT},
    "draft_skipped": {"reason": TERM},
    "draft_kept": {"reply": WHOLE},
    "draft_discarded": {"reply": WHOLE, "reason": TERM, "words": TEXT},
    "turn_confirmed": {"turn": WHOLE, "reply": WHOLE, "text": TEXT, "end_ms": MS},
    "turn_continued": {"turn": WHOLE},
    "llm_requested": {"request": WHOLE, "reply": WHOLE, "hidden": FLAG},
    "llm_token": {"request": WHOLE, "text": TEXT},
    "llm_ended": {"request": WHOLE, "outcome": TERM},
    "tts_requested": {"request": WHOLE, "reply": WHOLE, "text": TEXT, "hidden": FLAG},
    "tts_ended": {"request": WHOLE, "outcome": TERM},
    "tool_proposed": {"call": WHOLE, "reply": WHOLE, "name": TEXT, "arguments": {}},
    "tool_started": {"call": WHOLE},
    "tool_shared": {"call": WHOLE},
    "tool_finished": {"call": WHOLE, "failed": FLAG},
    "tool_discarded": {"call": WHOLE},
    "playback": {"reply": WHOLE, "action": TERM},
    "chunk_started": {"reply": WHOLE, "request": WHOLE, "at_ms": MS},
    "word_played": {"reply": WHOLE, "characters": WHOLE},
    "chunk_finished": {"reply": WHOLE},
    "reply_finished": {"reply": WHOLE, "text": TEXT, "heard": TEXT, "outcome": TERM},
    "ledger": {"turn": {"turn": WHOLE, **FIGURES}, "total": FIGURES},
}


def check_shape(values: Any, shape: Shape, path: str = "") -> None:
    if not isinstance(values, dict):
        raise AgentError(f"{path or 'The top level'} must be a JSON object.")
    for name, kind in shape.items():
        field = f"{path}.{name}" if path else name
        if not isinstance(kind, Kind):
            check_shape(values.get(name), kind, field)
        elif name not in values:
            raise AgentError(f"{field} is missing; it must be {kind.wanted}.")
        elif not kind.fits(values[name]):
            raise AgentError(f"{field} must be {kind.wanted}, not {repr(values[name])[:40]}.")


def check_trace(kind: Any, details: Any, path: str) -> None:
    """Of the kinds that the page draws."""

    check_each = partial(_check_each, details, path)

    def place_among(count: int) -> Kind:
        return Kind(f"a whole number under {count}", lambda value: type(value) is int and 0 <= value < count)

    if kind == "pass":
        check_shape(details, {"generated": TEXT}, path)
        check_each("guesses", MOST_GUESSES, _GUESS)
    elif kind == "beam":
        check_shape(
            details,
            {"greedy": TEXT, "text": TEXT, **dict.fromkeys(("first", "lm_calls", "lm_scored"), WHOLE)},
            path,
        )
        check_each("calls", MOST_CALLS, {"at_ms": MS})
        for place, call in enumerate(details["calls"]):
            _check_each(call, f"{path}.calls[{place}]", "hypotheses", MOST_GUESSES, _HYPOTHESIS)
    elif kind == "rag":
        rank = place_among(check_each("passages", MOST_PASSAGES, _PASSAGE))
        draft = place_among(check_each("drafts", MOST_PASSAGES, _DRAFT))
        groups = _list(MOST_PASSAGES, _list(MOST_PASSAGES, rank))
        picks = {"winner": draft.or_null(), "cited": rank.or_null()}
        check_shape(details, {"method": TERM, "clusters": groups, "subsets": groups, **picks}, path)


def _check_each(values: Any, path: str, name: str, most: int, shape: Shape) -> int:
    """Returns how many there are."""
    check_shape(values, {name: _list(most)}, path)
    for place, item in enumerate(values[name]):
        check_shape(item, shape, f"{path}.{name}[{place}]")
    return len(values[name])


def check_portable(value: Any, path: str, depth: int = 0) -> None:
    """Python reads JSON that a browser cannot: NaN, infinities, and nesting without end."""
    if isinstance(value, float) and not math.isfinite(value):
        raise AgentError(f"{path} holds {value}, which is not a JSON number.")
    if isinstance(value, dict | list):
        if depth == DEEPEST_NESTING:
            raise AgentError(f"{path} is nested more than {DEEPEST_NESTING} deep.")
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, int | str):
                check_portable(item, path, depth + 1)
