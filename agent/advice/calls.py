"""Finds a caller's turns, and the pauses inside them, in recordings."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.audio.files import read_channels
from agent.audio.levels import decibels
from agent.audio.pcm import Samples, from_pcm
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES, Segment, VoiceActivity
from agent.conversation.events import EndEstimated
from agent.errors import AgentError
from agent.text.words import has_words

SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".mka", ".mp3", ".mp4", ".oga", ".ogg"}
    | {".opus", ".wav", ".webm", ".wma"}
)
SHORTEST_ANSWER_MS = 500  # anything shorter from the other speaker is only an "mm-hm"
_NO_ECHO_DB = -200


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


def recordings_in(folder: Path) -> list[Path]:
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise AgentError(f"{folder} does not exist. Give a folder of recordings.")
    found = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not found:
        raise AgentError(f"{folder} holds no audio files, such as WAV, FLAC, MP3, M4A, Ogg or WebM.")
    return found


def turns_in(
    path: Path,
    channel: int | None,
    turn_gap_ms: int,
    transcribe: Transcribe | None,
    estimate: Estimate | None = None,
) -> list[Turn]:
    """`channel` counts from 1. Without `transcribe`, every sound that is like a voice counts as words."""
    sides = [_stretches(from_pcm(pcm.tobytes())) for pcm in read_channels(path, str(path))]
    if channel and channel > len(sides):
        raise AgentError(f"{path} has no channel {channel}: it has {len(sides)}, counted from 1.")
    caller = sides.pop(channel - 1 if channel else max(range(len(sides)), key=lambda n: _length_ms(sides[n])))
    answers_ms = sorted(ms for side in sides for ms in _answers(side, caller))
    if answers_ms and not channel:
        raise AgentError(f"{path} has different speakers on its channels. Name the caller's with --channel.")
    said = [
        Said(
            one.start_frame * FRAME_MS,
            one.true_end_frame * FRAME_MS,
            transcribe(one.samples) if transcribe else "word",
            max(0, noticed_frame - one.start_frame) * FRAME_MS,
        )
        for one, noticed_frame in caller
    ]
    if not (turns := list(_turns(said, answers_ms, turn_gap_ms))):
        raise AgentError(f"{path} has no speech{f' on channel {channel}' if channel else ''}.")
    if not estimate:
        return turns
    segments = {one.start_ms: segment for one, (segment, _) in zip(said, caller, strict=True)}
    return [tuple(_estimated(turn, segments, estimate)) for turn in turns]


def pauses_ms(turn: Turn) -> list[int]:
    words = [said for said in turn if said.text]
    return [after.start_ms - before.end_ms for before, after in itertools.pairwise(words)]


class _Stretch(NamedTuple):
    segment: Segment
    noticed_frame: int  # where a running wait stopped


def _stretches(samples: Samples) -> list[_Stretch]:
    """The segments of speech, cut as in a live conversation."""
    activity, found = VoiceActivity(), []
    for frame in samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES):
        was_silent, judged = activity.segment is None, activity.frames_judged
        if (segment := activity.hear(frame, decibels(frame), _NO_ECHO_DB)) and was_silent:
            found.append(_Stretch(segment, judged))
    return found


def _estimated(turn: Turn, segments: dict[int, Segment], estimate: Estimate) -> Iterator[Said]:
    for count, said in enumerate(turn, 1):
        spoken = [one for one in turn[:count] if one.text]
        sound = np.concatenate([segments[one.start_ms].samples for one in spoken])
        yield replace(said, estimates=estimate([one.text for one in spoken], sound))


def _length_ms(side: list[_Stretch]) -> int:
    return FRAME_MS * sum(segment.end_frame - segment.start_frame for segment, _ in side)


def _answers(other: list[_Stretch], caller: list[_Stretch]) -> Iterator[int]:
    """A moment in each of the caller's silences in which the other side spoke at some length."""
    starts = [0, *(segment.true_end_frame for segment, _ in caller)]
    ends = [*(segment.start_frame for segment, _ in caller), other[-1].segment.end_frame if other else 0]
    for start, end in zip(starts, ends, strict=True):
        overlaps = (min(end, segment.end_frame) - max(start, segment.start_frame) for segment, _ in other)
        if FRAME_MS * max(overlaps, default=0) >= SHORTEST_ANSWER_MS:
            yield start * FRAME_MS


def _turns(sounds: list[Said], answers_ms: list[int], turn_gap_ms: int) -> Iterator[Turn]:
    turn: list[Said] = []
    noises: list[Said] = []  # part of the turn only if more of its words follow
    for said in sounds:
        if not has_words(said.text):
            noises.append(replace(said, text=""))
            continue
        if turn:
            end_ms = turn[-1].end_ms
            answered = bisect.bisect_left(answers_ms, end_ms) < bisect.bisect_left(answers_ms, said.start_ms)
            if answered or said.start_ms - end_ms >= turn_gap_ms:
                yield tuple(turn)
                turn = []
        turn, noises = [*turn, *noises, said] if turn else [said], []
    if turn:
        yield tuple(turn)
