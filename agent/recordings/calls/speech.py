"""Finds the speech on one channel of a whole recording.

Silero says which sounds are speech, but it is late at both ends. So loudness gives the exact edges. Unlike
the live listener, this can look ahead, and judges each sound at its own volume.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray

from agent.audio.voice_activity import ABOVE_ROOM_DB, BELOW_PEAK_DB, FRAME_MS, FRAME_SAMPLES, PAUSE_FRAMES
from agent.recordings.calls.loudness import Levels, Pcm, noise_db

_WINDOW = 512  # the samples that Silero reads at a time
_MAY_BE_SPEECH, _SPEECH = 0.3, 0.6
_LONGEST_FRAMES = 3000  # given to Silero at once
_SHORTEST_FRAMES = 8
_AROUND_FRAMES = 40  # the context of a sound, and how far its edges can lie outside Silero's
_JOINED_FRAMES = 13  # a soft sound this close to a word is part of it
_HEARD_AT_DB = -15  # each sound's peak is brought to this level
_SURELY_SPEECH_DB = 15  # below the peak


class Span(NamedTuple):
    start_ms: int
    end_ms: int

    @property
    def ms(self) -> int:
        return self.end_ms - self.start_ms


def speech_in(pcm: Pcm, levels: Levels, echo_db: Levels) -> list[Span]:
    """The stretches of speech, in order."""
    if not len(levels):
        return []
    floor_db = noise_db(levels) + ABOVE_ROOM_DB
    own = levels > np.maximum(floor_db, echo_db)
    echoed = (levels > floor_db) & ~own
    speaking = np.zeros(len(levels), np.bool_)
    for first, last in _runs(_voiced(pcm, levels, own, echoed), PAUSE_FRAMES):
        for start, end in _edges(levels, own, first, last):
            speaking[start:end] = True
    return [Span(start * FRAME_MS, end * FRAME_MS) for start, end in _runs(speaking, PAUSE_FRAMES)]


def _voiced(pcm: Pcm, levels: Levels, own: NDArray[np.bool_], echoed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The frames in which Silero hears speech. It starts afresh at each sound, and is given no echo."""
    voiced = np.zeros(len(levels), np.bool_)
    for sound_start, sound_end in _runs(own, _AROUND_FRAMES):
        for start in range(sound_start, sound_end - _SHORTEST_FRAMES, _LONGEST_FRAMES):
            end = min(sound_end, start + _LONGEST_FRAMES)
            first, last = max(0, start - _AROUND_FRAMES // 2), min(len(levels), end + _JOINED_FRAMES)
            frames = pcm[first * FRAME_SAMPLES : last * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
            gain = np.float32(10 ** ((_HEARD_AT_DB - levels[start:end].max()) / 20) / 32768)
            samples = (frames * gain * ~echoed[first:last, None]).ravel()
            chances = get_vad_model()(np.pad(samples, (0, -len(samples) % _WINDOW))).ravel()
            chances = chances[np.arange(last - first) * FRAME_SAMPLES // _WINDOW]
            for begins, ends in _runs(chances >= _MAY_BE_SPEECH, 1):
                voiced[first + begins : first + ends] |= chances[begins:ends].max() >= _SPEECH
    return voiced


def _edges(levels: Levels, own: NDArray[np.bool_], first: int, last: int) -> Iterator[tuple[int, int]]:
    """The audible parts of what Silero heard between two frames."""
    if own[first:last].sum() < _SHORTEST_FRAMES:
        return
    start, end = max(0, first - _AROUND_FRAMES), min(len(levels), last + _AROUND_FRAMES)
    peak_db = levels[first:last][own[first:last]].max()
    # A line's noise can come and go with the speaker, so it is measured beside the speech.
    room_db = min(noise_db(levels[start:end]) + ABOVE_ROOM_DB, peak_db - _SURELY_SPEECH_DB)
    audible = own[start:end] & (levels[start:end] > max(room_db, peak_db - BELOW_PEAK_DB))
    for begins, ends in _runs(audible, _JOINED_FRAMES):
        if audible[max(begins, first - start) : min(ends, last - start)].sum() > 2:  # fewer are a click
            yield start + begins, start + ends


def _runs(marked: NDArray[np.bool_], apart: int) -> list[tuple[int, int]]:
    """The start and end of each run of marked frames. It takes `apart` other frames to end a run."""
    frames = np.flatnonzero(marked)
    if not len(frames):
        return []
    breaks = np.flatnonzero(np.diff(frames) > apart)
    starts, ends = frames[np.r_[0, breaks + 1]], frames[np.r_[breaks, -1]] + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
