"""Finds a caller's turns, and the pauses inside them, in recordings."""

import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.audio.levels import decibels
from agent.audio.pcm import Samples, from_pcm
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES, Segment, VoiceActivity
from agent.conversation.events import EndEstimated
from agent.errors import AgentError
from agent.recordings.calls.sides import Side, read_sides, split
from agent.recordings.calls.turns import TURN_GAP_MS, CallTurn, find_turns
from agent.recordings.calls.voices import has_two_speakers
from agent.text.words import has_words

SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".mka", ".mp3", ".mp4", ".oga", ".ogg"}
    | {".opus", ".wav", ".webm", ".wma"}
)
SHORTEST_ANSWER_MS = 500  # in an observed run, a reply that is cut off sooner was no answer
ALONE_TURN_GAP_MS = 3000  # with no agent to be heard, only a silence can end a turn
_BEFORE_FRAMES, _AFTER_FRAMES = 200, 50  # heard around a turn. The first give the listener the room's noise


class Estimates(NamedTuple):
    """What the models say about a pause."""

    by_words: EndEstimated  # for `words` and `eager`
    adaptive: EndEstimated


@dataclass(frozen=True)
class Said:
    """A stretch of the caller's sound. Its text is empty for noise."""

    start_ms: int
    end_ms: int
    text: str
    onset_ms: int = 0  # how much of it a wait still counts as silence, before the sound is noticed
    estimates: Estimates | None = None  # that the turn ends after it


Turn = tuple[Said, ...]  # it starts and ends with words
Transcribe = Callable[[Samples], str]
Estimate = Callable[[list[str], Samples], Estimates]  # takes the texts and the sound of a turn so far


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """At any depth, without hidden files."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.name.lower().endswith(tuple(suffixes))
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def recordings_in(folder: Path) -> list[Path]:
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise AgentError(f"{folder} does not exist. Give a folder of recordings.")
    if not (found := files_in(folder, SUFFIXES)):
        raise AgentError(f"{folder} holds no audio files, such as WAV, FLAC, MP3, M4A, Ogg or WebM.")
    return found


def turns_in(
    path: Path,
    channel: int | None,
    turn_gap_ms: int | None,
    transcribe: Transcribe | None,
    estimate: Estimate | None = None,
) -> list[Turn]:
    """`channel` counts from 1. Without `transcribe`, every sound that is like a voice counts as words."""
    sides = read_sides(path, str(path))
    speakers = [side for side in sides if side.speech]
    if len(speakers) > 1 and not channel:
        raise AgentError(f"{path} has different speakers on its channels. Name the caller's with --channel.")
    caller, agent = split(sides, channel or (speakers or sides)[0].channels[0], str(path))
    answers = agent.speech if agent else []
    turn_gap_ms = turn_gap_ms or (TURN_GAP_MS if answers else ALONE_TURN_GAP_MS)
    found = find_turns(caller.speech, answers, turn_gap_ms)
    if not answers and has_two_speakers(caller.pcm, found):
        raise AgentError(
            f"{path} is a mono recording with two speakers, so the caller's turns cannot be found. "
            "Record the caller alone, or the caller and the agent on a channel each."
        )
    turns = []
    for stretches in _as_heard_live(caller, found):
        segments = {segment.start_frame * FRAME_MS: segment for segment, _ in stretches}
        if turn := _from_words_to_words([_said(stretch, transcribe) for stretch in stretches]):
            turns.append(tuple(_estimated(turn, segments, estimate)) if estimate else turn)
    if not turns:
        raise AgentError(f"{path} has no speech{f' on channel {channel}' if channel else ''}.")
    return turns


def pauses_ms(turn: Turn) -> list[int]:
    words = [said for said in turn if said.text]
    return [after.start_ms - before.end_ms for before, after in itertools.pairwise(words)]


class _Stretch(NamedTuple):
    segment: Segment
    noticed_frame: int  # where a running wait stopped


def _as_heard_live(caller: Side, turns: list[CallTurn]) -> Iterator[list[_Stretch]]:
    """Cuts each turn where the live listener would, because the simulation must pause where that does."""
    for turn in turns:
        first = max(0, turn.span.start_ms // FRAME_MS - _BEFORE_FRAMES)
        last = min(len(caller.levels), turn.span.end_ms // FRAME_MS + _AFTER_FRAMES)
        activity, found = VoiceActivity(), []
        activity.frames_heard = first
        for index in range(first, last):
            frame = from_pcm(caller.pcm[index * FRAME_SAMPLES : (index + 1) * FRAME_SAMPLES].tobytes())
            was_silent, judged = activity.segment is None, activity.frames_judged
            segment = activity.hear(frame, decibels(frame), float(caller.echo_db[index]))
            if segment and was_silent:
                found.append(_Stretch(segment, judged))
        start, end = (ms // FRAME_MS for ms in turn.span)
        yield [one for one in found if one.segment.start_frame < end and one.segment.end_frame > start]


def _said(stretch: _Stretch, transcribe: Transcribe | None) -> Said:
    segment, noticed_frame = stretch
    text = transcribe(segment.samples) if transcribe else "word"
    return Said(
        segment.start_frame * FRAME_MS,
        segment.true_end_frame * FRAME_MS,
        text if has_words(text) else "",
        max(0, noticed_frame - segment.start_frame) * FRAME_MS,
    )


def _from_words_to_words(sounds: list[Said]) -> Turn:
    """A noise is part of a turn only between its words."""
    words = [index for index, said in enumerate(sounds) if said.text]
    return tuple(sounds[words[0] : words[-1] + 1]) if words else ()


def _estimated(turn: Turn, segments: dict[int, Segment], estimate: Estimate) -> Iterator[Said]:
    for count, said in enumerate(turn, 1):
        spoken = [one for one in turn[:count] if one.text]
        sound = np.concatenate([segments[one.start_ms].samples for one in spoken])
        yield replace(said, estimates=estimate([one.text for one in spoken], sound))
