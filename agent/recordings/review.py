"""A log's turns, each with its gap and whether it was talked over. The gaps are the ledger's."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from agent.conversation.ledger.gap import STAGES
from agent.conversation.log import LATEST_MS, Entry


@dataclass(frozen=True)
class ReviewedTurn:
    turn: int
    text: str
    end_ms: float  # of the user's speech
    gap_ms: float | None  # None if it was not answered. Below 0 if the reply began before the user ended
    talked_over: bool  # a reply to it began to sound before the user had finished
    figures: dict[str, Any]  # the ledger's: the parts of the gap, what was saved and what was wasted

    @property
    def has_work(self) -> bool:
        """Whether the log tells what the agent did for this turn. A call's sound does not."""
        return any(self.figures.get(name) for name in ("drafts", "used_requests", "wasted_requests"))


def review_turns(entries: Sequence[Entry]) -> list[ReviewedTurn]:
    """A continued turn is listed once, with its last confirmation."""
    confirmations: dict[int, Entry] = {}
    turn_of_reply: dict[int, int] = {}
    first_sound_ms: dict[int, float] = {}
    ledger: dict[int, dict[str, Any]] = {}
    for entry in entries:
        match entry["type"]:
            case "draft_started":
                turn_of_reply[entry["reply"]] = entry["turn"]
            case "turn_confirmed":
                turn_of_reply[entry["reply"]], confirmations[entry["turn"]] = entry["turn"], entry
            case "chunk_started":
                first_sound_ms.setdefault(turn_of_reply[entry["reply"]], entry["at_ms"])
            case "ledger":
                ledger[entry["turn"]["turn"]] = entry["turn"]
    speech = _speech(entries)
    turns = []
    for number, confirmed in confirmations.items():
        figures, sound_ms = ledger.get(number, {}), first_sound_ms.get(number, inf)
        begun = bisect_left(speech, (sound_ms,))
        talked_over = sound_ms < max(confirmed["end_ms"], speech[begun - 1][1] if begun else -inf)
        text, end_ms = confirmed["text"], confirmed["end_ms"]
        turns.append(ReviewedTurn(number, text, end_ms, figures.get("gap_ms"), talked_over, figures))
    return turns


def slowest(turns: Sequence[ReviewedTurn], count: int = 5) -> list[ReviewedTurn]:
    answered = [turn for turn in turns if turn.gap_ms is not None]
    return sorted(answered, key=lambda turn: -(turn.gap_ms or 0))[:count]


def gap_parts(turn: ReviewedTurn) -> Counter[str]:
    """The milliseconds of each stage. An old recording has none, and an imported one may hold anything."""
    parts: Counter[str] = Counter()
    listed = turn.figures.get("gap_parts")
    for part in listed if isinstance(listed, list) else []:
        match part:
            case {"stage": stage, "ms": int(ms) | float(ms)} if stage in STAGES and 0 < ms <= LATEST_MS:
                parts[stage] += round(ms)
    return parts


def _speech(entries: Sequence[Entry]) -> list[tuple[float, float]]:
    """When the user spoke, other than in an aside such as "mm-hm"."""
    starts: dict[int, float] = {}
    spans: dict[int, tuple[float, float]] = {}
    for entry in entries:
        match entry["type"]:
            case "speech_started":
                starts[entry["stretch"]] = entry["at_ms"]
            case "speech_ended":
                spans[entry["stretch"]] = (starts[entry["stretch"]], entry["at_ms"])
            case "transcript" if entry["final"] and entry["aside"]:
                spans.pop(entry["stretch"], None)
    return sorted(spans.values())
