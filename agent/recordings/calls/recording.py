"""Turns a two-channel call into a recording, whose log has only what can be heard: speech and playback."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from agent.audio.levels import waveform_level
from agent.audio.voice_activity import FRAME_MS
from agent.conversation import log
from agent.conversation.log import Entry
from agent.errors import AgentError, Phrase
from agent.recordings import sound
from agent.recordings.calls.sides import Side, read_sides, split
from agent.recordings.calls.speech import Span
from agent.recordings.calls.turns import CallTurn, find_turns
from agent.recordings.file import LONGEST_NAME, RecordingFile, tidy_name
from agent.recordings.observed import with_ledger

SOURCE = "call"
_NO_WORDS = "[left out]"  # an empty transcript would mean noise
_STEP_FRAMES, _STEPS_IN_AN_ENTRY = 2, 50
_Timed = tuple[int, log.Body]


@dataclass(frozen=True)
class Call:
    recording: RecordingFile
    notes: list[Phrase]  # what was assumed, and what looks wrong


def read_call(
    source: Path | BinaryIO,
    name: str,
    recorded: datetime,
    channel: int | None = None,
    with_sound: bool = True,
) -> Call:
    """`channel` is the caller's, counted from 1. `name` is the file's, for errors and for the recording."""
    caller, agent = split(read_sides(source, name), channel or 1, name)
    if not agent:
        raise AgentError(
            "%(name)s is mono, or has the same sound on both channels, so its speakers cannot be told apart. "
            "Record the caller and the agent on a channel each.",
            name=name,
        )
    if not (turns := find_turns(caller.speech, agent.speech)):
        raise AgentError(
            "%(name)s has no turn of the caller's on channel %(channel)s.", name=name, channel=channel or 1
        )
    notes = [] if channel else [_assumption(caller, agent)]
    if not agent.speech:
        notes.append(Phrase("Channel %(channel)s has no speech.", channel=agent.channels[0]))
    opus = None
    if with_sound and len(caller.levels) * FRAME_MS >= 1000 * sound.LONGEST_S:
        notes.append(Phrase("The sound is left out, because the call is longer than an hour."))
    elif with_sound:
        with source.open("rb") if isinstance(source, Path) else source as file:
            opus = sound.compress(file)
    title = tidy_name(Path(name).stem)[:LONGEST_NAME].strip() or "call"
    return Call(RecordingFile(title, recorded, _log(caller, agent, turns), opus), notes)


def _assumption(caller: Side, agent: Side) -> Phrase:
    """Recorders put the caller on the left. An agent tends to greet, and to have the last word."""
    if agent.speech and caller.speech[0] < agent.speech[0] and caller.speech[-1] > agent.speech[-1]:
        return Phrase(
            "Channel 1 (left) is taken to be the caller. But it speaks first and last, as an agent would."
        )
    return Phrase("Channel 1 (left) is taken to be the caller.")


def _log(caller: Side, agent: Side, turns: list[CallTurn]) -> list[Entry]:
    ready = {
        "type": "ready",
        "format": log.FORMAT_VERSION,
        "settings": {"mode": "unknown"},
        "language": "und",
        "source": {"name": SOURCE, "words": False, "options": {"channel": caller.channels[0]}},
    }
    timed = [*_waveform("user", caller), *_waveform("agent", agent)]
    timed += [*_speech(caller.speech, turns), *_replies(turns)]
    entries: list[Entry] = [{**ready, "seq": 0, "t_ms": 0}]
    for seq, (t_ms, body) in enumerate(sorted(timed, key=lambda one: one[0]), 1):
        entries.append({"type": body.entry_type, "seq": seq, "t_ms": t_ms, **body.as_dict()})
    return with_ledger(entries)


def _waveform(source: str, side: Side) -> Iterator[_Timed]:
    frames, step_ms = _STEP_FRAMES * _STEPS_IN_AN_ENTRY, _STEP_FRAMES * FRAME_MS
    for first in range(0, len(side.levels), frames):
        own = slice(first, first + frames, _STEP_FRAMES)
        heard = zip(side.levels[own].tolist(), side.echo_db[own].tolist(), strict=True)
        levels: list[float] = [waveform_level(db) if db > echo_db else 0 for db, echo_db in heard]
        at_ms = first * FRAME_MS
        if any(levels):  # logged at its start, so that a replay draws it as it is heard
            yield at_ms, log.Levels(source=source, at_ms=at_ms, step_ms=step_ms, levels=levels)
    end_ms = len(side.levels) * FRAME_MS  # this last entry gives the call's length
    yield end_ms, log.Levels(source=source, at_ms=end_ms, step_ms=step_ms, levels=[0])


def _speech(speech: list[Span], turns: list[CallTurn]) -> Iterator[_Timed]:
    in_turns = {said for turn in turns for said in turn.speech}
    for stretch, said in enumerate(speech, 1):
        aside = None if said in in_turns else "murmur"
        yield said.start_ms, log.SpeechStarted(stretch=stretch, at_ms=said.start_ms)
        yield said.end_ms, log.SpeechEnded(stretch=stretch, at_ms=said.end_ms)
        yield said.end_ms, log.Transcript(stretch=stretch, text=_NO_WORDS, final=True, aside=aside)


def _replies(turns: list[CallTurn]) -> Iterator[_Timed]:
    """A false start is logged as a reply that was dropped when the turn went on."""
    replies, requests = itertools.count(1), itertools.count(1)

    def chunk(reply: int, said: Span, not_before_ms: int) -> Iterator[_Timed]:
        request, t_ms = next(requests), max(said.start_ms, not_before_ms)
        yield t_ms, log.TtsRequested(request=request, reply=reply, text="", hidden=False)
        yield t_ms, log.TtsEnded(request=request, outcome="finished")
        yield t_ms, log.ChunkStarted(reply=reply, request=request, at_ms=said.start_ms)
        yield said.end_ms, log.ChunkFinished(reply=reply, request=request)

    for number, turn in enumerate(turns, 1):
        for said in turn.false_starts:
            reply = next(replies)
            end_ms = max((s.end_ms for s in turn.speech if s.end_ms <= said.start_ms), default=said.start_ms)
            yield said.start_ms, log.TurnConfirmed(turn=number, reply=reply, text="", end_ms=end_ms)
            yield from chunk(reply, said, 0)
            yield said.end_ms, log.ReplyFinished(reply=reply, text="", heard="", outcome="dropped")
            yield said.end_ms, log.TurnContinued(turn=number)
        reply, end_ms = next(replies), turn.span.end_ms
        yield end_ms, log.TurnConfirmed(turn=number, reply=reply, text="", end_ms=end_ms)
        for said in turn.reply:
            yield from chunk(reply, said, end_ms)
        outcome: log.ReplyOutcome = "played" if turn.reply else "closed"
        until_ms = turn.reply[-1].end_ms if turn.reply else end_ms
        yield until_ms, log.ReplyFinished(reply=reply, text="", heard="", outcome=outcome)
