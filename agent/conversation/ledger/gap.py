"""Splits a gap into parts: what the first sound was waiting for at each moment.

Stages can overlap, as when a draft is written while the transcript is awaited. Each millisecond counts once,
for the first stage in `GapTracker.parts` that covers it. So the parts add up to the gap.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from agent.conversation.log import Entry

STAGES = (
    *("pause", "transcript", "idle", "first_token", "first_chunk", "voice", "ready_early"),
    *("tool", "failed", "held", "playback"),
)
_REPLY_STEPS = frozenset(
    {
        *("llm_requested", "llm_token", "llm_ended", "tts_requested", "tts_reused", "tts_ready"),
        *("draft_ready", "tool_started", "tool_shared", "tool_finished", "playback"),
    }
)


class _Span(NamedTuple):
    stage: str
    start_ms: int
    end_ms: int


@dataclass
class _Stretch:
    end_ms: int | None = None
    noticed_ms: int = 0  # when its end was detected
    final_ms: int | None = None


class GapTracker:
    def __init__(self) -> None:
        self._stretches: defaultdict[int, _Stretch] = defaultdict(_Stretch)
        self._observed = False  # then a stretch's words can come in several final transcripts
        self._wait_end_ms = 0
        self._confirmations: dict[int, tuple[Entry, int]] = {}  # by reply, each with the end of its wait
        self._steps: dict[int, list[Entry]] = {}  # by reply, until its first sound
        self._owners: dict[int, int] = {}  # the reply of each request and call

    def add(self, entry: Entry) -> None:
        match entry["type"]:
            case "speech_ended":
                stretch = self._stretches[entry["stretch"]]
                stretch.end_ms, stretch.noticed_ms = entry["at_ms"], entry["t_ms"]
            case "ready":
                self._observed = "source" in entry
            case "transcript" if entry["final"]:
                stretch = self._stretches[entry["stretch"]]
                if stretch.final_ms is None or self._observed:
                    stretch.final_ms = entry["t_ms"]
            case "wait_started":
                self._wait_end_ms = entry["until_ms"]
            case "draft_started":
                self._steps[entry["reply"]] = []
            case "turn_confirmed":
                self._steps.setdefault(entry["reply"], [])
                self._confirmations[entry["reply"]] = (entry, self._wait_end_ms)
            case "draft_discarded" | "reply_finished":
                self._steps.pop(entry["reply"], None)
            case "follow_up_discarded" if steps := self._steps.get(entry["reply"]):  # nothing waited for it
                discarded = set(entry["requests"])
                steps[:] = [step for step in steps if step.get("request") not in discarded]
            case "llm_requested" | "tts_requested" | "tts_reused":
                self._owners[entry["request"]] = entry["reply"]
            case "tool_proposed":
                self._owners[entry["call"]] = entry["reply"]
        if entry["type"] in _REPLY_STEPS:
            reply = (
                entry["reply"] if "reply" in entry else self._owners[entry.get("request") or entry["call"]]
            )
            if reply in self._steps:
                self._steps[reply].append(entry)

    def parts(self, sound: Entry) -> list[dict[str, Any]] | None:
        """For a reply's first `chunk_started`. None if it came too early, or its voice was not observed."""
        steps, (confirmed, wait_end_ms) = self._steps.pop(sound["reply"]), self._confirmations[sound["reply"]]
        start_ms, end_ms, confirmed_ms = confirmed["end_ms"], sound["at_ms"], confirmed["t_ms"]
        making = [step for step in steps if step.get("request") == sound["request"]]
        if making and making[0]["type"] == "tts_reused":  # its audio may have been ready already
            making.append(making[0])
        if end_ms < start_ms or len(making) < 2:
            return None
        speech = [s for s in self._stretches.values() if s.end_ms is not None and s.end_ms <= start_ms]
        # A sound with no words, such as a cough, delays the confirmation until its transcript is known.
        finals_ms = [
            s.final_ms for s in self._stretches.values() if s.final_ms and s.final_ms <= confirmed_ms
        ]
        asked, ready = making[:2]
        spans = [
            _Span("pause", start_ms, max((s.noticed_ms for s in speech), default=0)),
            _Span("transcript", start_ms, max((s.final_ms or 0 for s in speech), default=0)),
            *_work(steps[: steps.index(asked)], asked["t_ms"]),
            _Span("voice", asked["t_ms"], ready["t_ms"]),
            *_acts(steps[steps.index(asked) :]),
            _Span("held", wait_end_ms, max(finals_ms, default=0)),
            *_pauses(steps, end_ms),
            _Span("idle", start_ms, steps[0]["t_ms"]),
            _Span("playback", max(confirmed_ms, ready["t_ms"]), end_ms),
            _Span("ready_early", start_ms, confirmed_ms),
            _Span("first_chunk", start_ms, end_ms),  # the moment between the model's end and the next request
        ]
        return _cut(spans, start_ms, end_ms)


def _work(steps: list[Entry], until_ms: int) -> Iterator[_Span]:
    """What the reply did before it asked for the audio that was heard first."""
    failed = {step["request"] for step in steps if step.get("outcome") == "failed"}
    stage = None
    for step, end_ms in zip(steps, [*(step["t_ms"] for step in steps[1:]), until_ms], strict=False):
        match step["type"]:
            case "llm_requested":
                stage = "failed" if step["request"] in failed else "first_token"
            case "llm_token" if stage == "first_token":
                stage = "first_chunk"
            case "llm_ended" | "draft_ready" if stage != "failed":
                stage = None
            case "tts_requested" | "tts_reused":  # earlier audio is only left unheard after a failure
                stage = "failed"
            case "tool_started" | "tool_shared":
                stage = "tool"
        if stage:
            yield _Span(stage, step["t_ms"], end_ms)


def _acts(steps: list[Entry]) -> Iterator[_Span]:
    """A follow-up that was drafted on an expected result waits for the real one. Earlier words do not."""
    started = [step["t_ms"] for step in steps if step["type"] == "tool_started" and not step.get("hidden")]
    for step in takewhile(lambda step: step.get("action") != "start", steps):
        if step["type"] == "tool_finished" and started:
            yield _Span("tool", started[0], step["t_ms"])


def _pauses(steps: list[Entry], until_ms: int) -> Iterator[_Span]:
    changes = [(step["t_ms"], step["action"]) for step in steps if step["type"] == "playback"]
    for (start_ms, action), (end_ms, _) in pairwise([*changes, (until_ms, None)]):
        if action == "pause":
            yield _Span("held", start_ms, end_ms)


def _cut(spans: list[_Span], start_ms: int, end_ms: int) -> list[dict[str, Any]]:
    edges = {ms for span in spans for ms in (span.start_ms, span.end_ms) if start_ms <= ms <= end_ms}
    parts: list[dict[str, Any]] = []
    for begins, ends in pairwise(sorted(edges)):
        stage = next(span.stage for span in spans if span.start_ms <= begins < span.end_ms)
        if not parts or parts[-1]["stage"] != stage:
            parts.append({"stage": stage, "ms": 0})
        parts[-1]["ms"] += ends - begins
    return parts
