"""Replays what was heard through the real machine, in virtual time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median
from typing import Any

from agent import parse_scenario
from agent.conversation import commands, events
from agent.conversation.settings import CHOICES, Settings
from agent.simulation.simulator import SPEECH, Simulator
from benchmarks.turns.hearing import Hearing


@dataclass(frozen=True)
class Delays:
    final_ms: int = 20  # from noticing a pause to its transcript
    reply_ms: int = 240  # from the transcript to the reply's first audio


class _Replay(Simulator):
    def __init__(self, hearing: Hearing, settings: Settings, delays: Delays, with_detector: bool) -> None:
        timing = {"first_token_ms": delays.reply_ms, "rest_ms": 0, "tts_ms": 0}
        script = {"user": [{"at_ms": 0, "until_ms": 1, "text": ""}], "replies": [{"say": "Noted."}]}
        super().__init__(replace(parse_scenario({**script, "timing": timing}), settings=settings))
        self._hearing, self._delays = hearing, delays
        self._estimates = {}
        for _, estimate in hearing.pauses:
            if not with_detector:
                estimate = replace(estimate, detector=None)
            elif settings.turn_detection != "adaptive":  # its answer replaces the language model's
                estimate = events.EndEstimated(estimate.words, estimate.detector)
            self._estimates[estimate.words] = estimate

    def _schedule_script(self) -> None:
        for at_ms, event in self._hearing.timed_events:
            self._after(at_ms + self._delays.final_ms * isinstance(event, events.Transcript), event, SPEECH)

    def obey(self, command: commands.Command) -> None:
        if not isinstance(command, commands.EstimateEnd):
            super().obey(command)
        elif estimate := self._estimates.get(command.words):
            self._after(0, estimate)


def outcomes(
    hearings: Sequence[Hearing], settings: Settings, delays: Delays, with_detector: bool = False
) -> dict[str, Any]:
    """A turn is talked over if a reply sounds before its speech has ended. Only the others have a gap."""
    gaps = []
    for hearing in hearings:
        entries = _Replay(hearing, settings, delays, with_detector).run()["events"]
        sounds = [entry["at_ms"] for entry in entries if entry["type"] == "chunk_started"]
        gaps += [at_ms - hearing.speech_end_ms for at_ms in sounds[:1]]
    waited = [gap for gap in gaps if gap > 0]
    return {
        "turns": len(hearings),
        "answered": len(gaps),
        "talked_over": len(gaps) - len(waited),
        "mean_ms": round(fmean(waited)) if waited else None,
        "p50_ms": round(median(waited)) if waited else None,
    }


def compare(
    hearings: Sequence[Hearing], waits_ms: Sequence[int], max_wait_ms: int, delays: Delays
) -> list[dict[str, Any]]:
    variants = [(name, name, False) for name in CHOICES["turn_detection"]]
    if own := next((hearing.own_detector for hearing in hearings), ""):
        variants += [(f"{name} with {own}", name, True) for name, _, _ in variants if name != "silence"]
    elif any(estimate.detector is not None for hearing in hearings for _, estimate in hearing.pauses):
        variants.append(("adaptive with Smart Turn", "adaptive", True))
    rows = []
    for name, choice, with_detector in variants:
        for wait_ms in waits_ms:
            settings = Settings(turn_detection=choice, wait_ms=wait_ms, max_wait_ms=max_wait_ms)
            figures = outcomes(hearings, settings, delays, with_detector)
            rows.append({"detector": name, "wait_ms": wait_ms, **figures})
    return rows
