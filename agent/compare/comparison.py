"""One utterance under several settings: which runs to make, and what their reports say side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median, median_low
from typing import Any

from agent.conversation.ledger.accounts import Ledger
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
    talk_overs: int
    total: dict[str, Any]
    errors: list[str]


@dataclass(frozen=True)
class Summary(Outcome):
    """The repeats of one setting. The gap and the waste are medians, and the words are the first run's.

    Of several runs, `talk_overs` counts those that had one.
    """

    runs: int
    saved_ms: int | None  # the difference of two medians: against speculation off at the same wait
    gap_range_ms: tuple[int, int] | None  # the shortest and the longest, if there are two or more
    saved_range_ms: tuple[int, int] | None  # each run against `off` in the same repeat


def runs_for(settings: Settings, waits_ms: Sequence[int], repeat: int = 1) -> list[Settings]:
    """Every second repeat goes backwards, so that a machine that slows down favours no setting.

    The first has `off` first at each wait, so that the others have something to be measured against.
    """
    runs = [replace(settings, wait_ms=ms, mode=mode) for ms in waits_ms for mode in CHOICES["mode"]]
    return runs if repeat % 2 else runs[::-1]


def outcome_of(report: dict[str, Any], settings: Settings) -> Outcome:
    last: dict[str, Any] = (
        report["turns"][-1] if report["turns"] else {"text": "", "reply": "", "gap_ms": None}
    )
    end_ms = speech_end_ms(report)
    return Outcome(
        mode=settings.mode,
        wait_ms=settings.wait_ms,
        text=last["text"],
        reply=last["reply"],
        speech_end_ms=end_ms,
        gap_ms=last["gap_ms"],
        talk_overs=talk_overs(report, end_ms or 0),
        total=Ledger(report["events"]).total(),
        errors=report["errors"],
    )


def summaries(outcomes: Sequence[Outcome]) -> list[Summary]:
    """One for each mode and wait, in the order of their first runs."""
    repeats: dict[tuple[str, int], list[Outcome]] = {}
    for run in outcomes:
        repeats.setdefault((run.mode, run.wait_ms), []).append(run)
    return [
        _summary(runs, [] if mode == "off" else repeats.get(("off", wait_ms), []))
        for (mode, wait_ms), runs in repeats.items()
    ]


def _summary(runs: list[Outcome], off: list[Outcome]) -> Summary:
    gap_ms, off_ms = _median_gap_ms(runs), _median_gap_ms(off)
    savings_ms = [
        without.gap_ms - run.gap_ms
        for run, without in zip(runs, off, strict=False)
        if run.gap_ms is not None and without.gap_ms is not None
    ]
    waste = {
        name: median_low(run.total[name] for run in runs)
        for name, amount in runs[0].total.items()
        if name.startswith("wasted_") and amount is not None
    }
    first = replace(
        runs[0],
        gap_ms=gap_ms,
        talk_overs=sum(run.talk_overs > 0 for run in runs) if len(runs) > 1 else runs[0].talk_overs,
        total=runs[0].total | waste,
        errors=list(dict.fromkeys(error for run in runs for error in run.errors)),
    )
    return Summary(
        **vars(first),
        runs=len(runs),
        saved_ms=None if gap_ms is None or off_ms is None else off_ms - gap_ms,
        gap_range_ms=_range(_gaps_ms(runs)),
        saved_range_ms=_range(savings_ms),
    )


def _gaps_ms(runs: list[Outcome]) -> list[int]:
    return [run.gap_ms for run in runs if run.gap_ms is not None]


def _median_gap_ms(runs: list[Outcome]) -> int | None:
    return round(median(gaps_ms)) if (gaps_ms := _gaps_ms(runs)) else None


def _range(values: list[int]) -> tuple[int, int] | None:
    return (min(values), max(values)) if len(values) > 1 else None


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
