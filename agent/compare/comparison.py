"""One utterance under several settings: which runs to make, and what their reports say side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.conversation.ledger import Ledger
from agent.conversation.settings import CHOICES, Settings
from agent.text.words import same_words


@dataclass(frozen=True)
class Outcome:
    """The result of one run. The words and the gap are from its last turn; `total` is from the ledger."""

    mode: str
    wait_ms: int
    text: str
    reply: str
    speech_end_ms: int | None
    gap_ms: int | None
    saved_ms: int | None  # against the run with speculation off and the same wait
    talk_overs: int
    total: dict[str, Any]
    errors: list[str]


def runs_for(settings: Settings, waits_ms: Sequence[int]) -> list[Settings]:
    """At each wait `off` comes first, so the others have something to be measured against."""
    return [replace(settings, wait_ms=ms, mode=mode) for ms in waits_ms for mode in CHOICES["mode"]]


def outcome_of(report: dict[str, Any], settings: Settings, earlier: Sequence[Outcome]) -> Outcome:
    last: dict[str, Any] = (
        report["turns"][-1] if report["turns"] else {"text": "", "reply": "", "gap_ms": None}
    )
    end_ms = speech_end_ms(report)
    off_ms = next(
        (run.gap_ms for run in earlier if (run.mode, run.wait_ms) == ("off", settings.wait_ms)), None
    )
    return Outcome(
        mode=settings.mode,
        wait_ms=settings.wait_ms,
        text=last["text"],
        reply=last["reply"],
        speech_end_ms=end_ms,
        gap_ms=last["gap_ms"],
        saved_ms=None if off_ms is None or last["gap_ms"] is None else off_ms - last["gap_ms"],
        talk_overs=talk_overs(report, end_ms or 0),
        total=Ledger(report["events"]).total(),
        errors=report["errors"],
    )


def speech_end_ms(report: dict[str, Any]) -> int | None:
    ends = [entry["end_ms"] for entry in report["events"] if entry["type"] == "turn_confirmed"]
    return ends[-1] if ends else None


def talk_overs(report: dict[str, Any], end_ms: int) -> int:
    """How many replies began to sound before the user had finished."""
    chunks = (entry for entry in report["events"] if entry["type"] == "chunk_started")
    return len({chunk["reply"] for chunk in chunks if chunk["at_ms"] < end_ms})


def verdict(outcomes: Sequence[Outcome]) -> str:
    """Whether the replies are the same and, if not, the first thing that explains it."""
    if any(run.gap_ms is None or run.errors for run in outcomes):
        return "unanswered"
    if len({run.reply for run in outcomes}) == 1:
        return "same"
    if any(run.talk_overs for run in outcomes):
        return "talked_over"
    heard_alike = all(same_words(run.text, outcomes[0].text) for run in outcomes)
    return "different" if heard_alike else "heard_differently"
