"""Observed runs of the user's own agent: the caller's turns, and how the agent does today."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean, median
from typing import Any

from agent.advice.calls import SHORTEST_ANSWER_MS, Said, Turn
from agent.advice.delays.logs import samples_in
from agent.advice.delays.samples import Sample
from agent.advice.options import WORTH_SAVING_MS
from agent.conversation.log import Entry
from agent.conversation.settings import CHOICES, Settings
from agent.errors import AgentError
from agent.recordings import file as recording
from agent.recordings.turns import turns_of

STEP_MS = 50  # a wait that was measured is rounded to this
_LATE_MS = 100  # a turn that is confirmed later than this was held by something other than its wait


@dataclass(frozen=True)
class Run:
    recorded: datetime
    framework: str
    settings: dict[str, object]  # only those that the framework told
    options: dict[str, Any]  # the framework's settings, under its own names
    turns: list[Turn]
    gaps_ms: list[float]  # as in the simulation, they leave out the turns that were talked over
    talk_overs: int
    samples: list[Sample]
    noticed_ms: list[float]  # from the end of each stretch until the voice activity detector reported it
    waited_ms: list[float]  # from the end of each confirmed turn until its confirmation
    tools_ms: list[float]  # for each reply that called tools
    drafted: bool


@dataclass(frozen=True)
class Today:
    """The present settings, and what was measured with them."""

    framework: str
    settings: Settings
    shortest_wait_ms: int  # the runs cannot show what a shorter wait would do
    is_wait_measured: bool  # the settings give none, or one that the turns did not keep to
    detector: str | None  # a turn detector of the framework, for which a fixed wait must stand in
    max_speech_ms: int | None
    gaps_ms: list[float]
    talk_over_share: float

    def beats(self, mean_gap_ms: int | None, limit: float) -> bool:
        """Whether a way of ending turns that cannot be simulated did better than this simulated gap."""
        if not (self.detector or self.is_wait_measured) or not self.gaps_ms or self.talk_over_share > limit:
            return False
        return mean_gap_ms is None or fmean(self.gaps_ms) < mean_gap_ms - WORTH_SAVING_MS


def is_observed(path: Path) -> bool:
    """By its first lines, so that a damaged run is reported and other JSON is passed over."""
    try:
        with path.open("rb") as file:
            head = file.read(4000).replace(b"\0", b"")  # UTF-16 has a zero beside each of these letters
    except OSError:
        return False
    return recording.KIND.encode() in head and b'"source"' in head


def read_run(path: Path, turn_gap_ms: int) -> Run:
    try:
        with path.open("rb") as file:
            stored = recording.read_recording(file.read(recording.LARGEST_FILE_BYTES + 1))
    except OSError as error:
        raise AgentError(f"Cannot read {path}: {error.strerror}.") from None
    except AgentError as error:
        raise AgentError(f"{path}: {error}") from None
    entries = stored.events
    if entries[0].get("simulated"):
        raise AgentError(f"{path}: this conversation was simulated, so nothing in it was measured.")
    sounds = _sounds(entries)
    if not (turns := list(_turns(_stretches(entries), sounds, turn_gap_ms))):
        raise AgentError(f"{path} has no speech.")
    confirmations, source = _of(entries, "turn_confirmed"), entries[0].get("source")
    gaps_ms = {row["turn"]: row.get("gap_ms") for row in turns_of(entries)}
    starts_ms = [turn[0].start_ms for turn in turns]
    # An early confirmation of a turn gives way to its last one.
    last_gaps_ms = {
        bisect.bisect_left(starts_ms, one["end_ms"]) - 1: gaps_ms[one["turn"]] for one in confirmations
    }
    over = {bisect.bisect(starts_ms, ms) - 1: ms for ms, _ in reversed(sounds)}
    talked_over = {number for number, ms in over.items() if number >= 0 and ms < turns[number][-1].end_ms}
    return Run(
        recorded=stored.recorded,
        framework=_part(source, "name", str) or "specdemo",
        settings=[one for one in entries if one["type"] in ("ready", "settings_changed")][-1]["settings"],
        options=_part(source, "options") or {},
        turns=turns,
        gaps_ms=[ms for number, ms in last_gaps_ms.items() if ms is not None and number not in talked_over],
        talk_overs=len(talked_over),
        samples=samples_in(entries),
        noticed_ms=[one["t_ms"] - one["at_ms"] for one in _of(entries, "speech_ended")],
        waited_ms=[one["t_ms"] - one["end_ms"] for one in confirmations],
        tools_ms=_tools_ms(entries),
        drafted=bool(_of(entries, "draft_started")),
    )


def today_of(runs: Sequence[Run]) -> Today | None:
    """From the newest run, and those that have its settings. None if they timed no reply."""
    timed = [run for run in runs if run.samples and run.waited_ms]
    if not (newest := max(timed, key=lambda run: run.recorded, default=None)):
        return None
    told, options = newest.settings, newest.options
    same = [run for run in timed if _has_same_settings(run, newest)]
    mode = (
        told["mode"] if told["mode"] in CHOICES["mode"] else "llm" if any(r.drafted for r in same) else "off"
    )
    budget = told.get("max_drafts", Settings.max_drafts) if mode != "off" else 0

    shortest_ms = _rounded([ms for run in same for ms in run.noticed_ms])
    if options.get("finalized") is False:  # Pipecat then waits for the recogniser's slowest transcripts
        shortest_ms = max(shortest_ms, _ms(options.get("ttfs_p99_latency")) or 0)
    wait_ms = max(shortest_ms, told_ms if isinstance(told_ms := told.get("wait_ms"), int) else 0)
    waited_ms = _rounded([ms for run in same for ms in run.waited_ms])
    due_ms = median(max(wait_ms, sample.get("final_ms", 0)) for run in same for sample in run.samples)
    if is_measured := (told_ms is None or waited_ms > due_ms + _LATE_MS):
        wait_ms = waited_ms
    if newest.framework == "pipecat" and mode != "off":  # its recogniser ends the turns
        shortest_ms = wait_ms

    detector = options.get("turn_detection", "vad")
    return Today(
        framework=newest.framework,
        settings=Settings(turn_detection="silence").changed(
            {"mode": mode, "wait_ms": wait_ms, "max_drafts": budget}
        ),
        shortest_wait_ms=min(shortest_ms, wait_ms),
        is_wait_measured=is_measured,
        detector=detector[:40] if isinstance(detector, str) and detector != "vad" else None,
        max_speech_ms=_ms(_part(options.get("preemptive_generation"), "max_speech_duration", object)),
        gaps_ms=[ms for run in same for ms in run.gaps_ms],
        talk_over_share=sum(run.talk_overs for run in same) / sum(len(run.turns) for run in same),
    )


def _has_same_settings(run: Run, other: Run) -> bool:
    """Where the framework tells no wait, the measured ones must agree."""
    if (run.framework, run.settings) != (other.framework, other.settings):
        return False
    return "wait_ms" in run.settings or abs(median(run.waited_ms) - median(other.waited_ms)) <= _LATE_MS


def _part(whole: object, name: str, kind: type = dict) -> Any:
    """Nothing checks a log's `source`, so it may hold anything."""
    return part if isinstance(whole, dict) and isinstance(part := whole.get(name), kind) else None


def _ms(seconds: object) -> int | None:
    return round(1000 * seconds) if isinstance(seconds, int | float) and 0 < seconds <= 600 else None


def _rounded(times_ms: list[float]) -> int:
    return max(0, STEP_MS * round(median(times_ms or [0]) / STEP_MS))


def _of(entries: Sequence[Entry], kind: str) -> list[Entry]:
    return [entry for entry in entries if entry["type"] == kind]


def _stretches(entries: Sequence[Entry]) -> list[Said]:
    """Those with words. A log with no transcripts cannot tell them from noise."""
    starts = {one["stretch"]: one for one in _of(entries, "speech_started")}
    transcripts = _of(entries, "transcript")
    worded = {one["stretch"] for one in transcripts if one["text"] and not one["aside"]}
    found = (
        Said(
            round(start["at_ms"]), round(end["at_ms"]), "word", max(0, round(start["t_ms"] - start["at_ms"]))
        )
        for end in _of(entries, "speech_ended")
        if (start := starts.get(end["stretch"])) and (end["stretch"] in worded or not transcripts)
    )
    return sorted((said for said in found if said.end_ms > said.start_ms), key=lambda said: said.start_ms)


def _sounds(entries: Sequence[Entry]) -> list[tuple[float, float]]:
    """When each reply began to sound, and when the caller had heard enough for it to be an answer."""
    starts_ms = {one["reply"]: one["at_ms"] for one in reversed(_of(entries, "chunk_started"))}
    ends_ms = {
        one["reply"]: one["t_ms"] for one in _of(entries, "reply_finished") if one["outcome"] == "played"
    }
    return sorted(
        (ms, min(ms + SHORTEST_ANSWER_MS, ends_ms.get(reply, float("inf"))))
        for reply, ms in starts_ms.items()
    )


def _turns(stretches: list[Said], sounds: list[tuple[float, float]], turn_gap_ms: int) -> Iterator[Turn]:
    """The caller's turns, and not the framework's: one that it confirmed too early is joined again."""
    turn = stretches[:1]
    for before, said in itertools.pairwise(stretches):
        between = sounds[bisect.bisect(sounds, (before.end_ms,)) : bisect.bisect(sounds, (said.start_ms,))]
        if any(ms <= said.start_ms for _, ms in between) or said.start_ms - before.end_ms >= turn_gap_ms:
            yield tuple(turn)
            turn = []
        turn.append(said)
    if turn:
        yield tuple(turn)


def _tools_ms(entries: Sequence[Entry]) -> list[float]:
    heard = {one["reply"] for one in _of(entries, "chunk_started")}
    replies = {one["call"]: one["reply"] for one in _of(entries, "tool_proposed") if one["reply"] in heard}
    starts_ms = {one["call"]: one["t_ms"] for one in _of(entries, "tool_started")}
    timed = replies.keys() & starts_ms
    calls = (one for one in _of(entries, "tool_finished") if one["call"] in timed)
    return list({replies[one["call"]]: one["t_ms"] - starts_ms[one["call"]] for one in calls}.values())
