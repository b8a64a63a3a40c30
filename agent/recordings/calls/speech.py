"""Finds the speech on one channel of a whole recording.

Silero says which sounds are speech, but it is late at both ends. So loudness gives the exact edges. Unlike
the live listener, this can look ahead, and judges each sound at its own volume.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray

from agent.audio.levels import SILENCE_DB
from agent.audio.voice_activity import ABOVE_ROOM_DB, FRAME_MS, FRAME_SAMPLES, PAUSE_FRAMES
from agent.recordings.calls.loudness import Levels, Pcm, around, noise_db

_WINDOW = 512  # the samples that Silero reads at a time
_MAY_BE_SPEECH, _SPEECH = 0.3, 0.5
_LONGEST_FRAMES = 3000  # given to Silero at once
_SHORTEST_FRAMES = 8
_AROUND_FRAMES = 40  # the context of a sound, and how far its edges can lie outside Silero's
_JOINED_FRAMES = 19  # a sound this close to a word is part of it, as the release of a k or t is
_AUDIBLE_DB = 35  # below the peak. Softer sound is breath and reverberation
_STEADY_FRAMES = 151  # a level that holds for this long is a background
_HEARD_AT_DB = -30  # each sound's peak is brought to this level. Silero misses some louder telephone speech
_FAINT_DB = 30  # below the speaker's usual loud sounds: a distant voice, or the last trace of an echo
_ABOVE_BESIDE_DB = 11  # a real room is less steady than a line
_CLICK_DB = 15  # above the sound 20 ms before it and after it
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
    own &= levels < around(levels, 5)[:, [0, -1]].max(axis=1) + _CLICK_DB
    foreign = (levels > floor_db) & ~own
    speaking = np.zeros(len(levels), np.bool_)
    for first, last in _runs(_voiced(pcm, levels, own, foreign), PAUSE_FRAMES):
        for start, end in _edges(levels, own, first, last):
            speaking[start:end] = True
    faint_db = np.percentile(levels[speaking], 90) - _FAINT_DB if speaking.any() else 0
    stretches = (run for run in _runs(speaking, PAUSE_FRAMES) if levels[slice(*run)].max() > faint_db)
    return [Span(start * FRAME_MS, end * FRAME_MS) for start, end in stretches]


def _voiced(
    pcm: Pcm, levels: Levels, own: NDArray[np.bool_], foreign: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The frames in which Silero hears speech. It starts afresh at each sound, with `foreign` muted."""
    voiced = np.zeros(len(levels), np.bool_)
    for sound_start, sound_end in _runs(
        own & (levels > _background_db(levels) + ABOVE_ROOM_DB), _AROUND_FRAMES
    ):
        for start in range(sound_start, sound_end - _SHORTEST_FRAMES, _LONGEST_FRAMES):
            end = min(sound_end, start + _LONGEST_FRAMES)
            first, last = max(0, start - _AROUND_FRAMES // 2), min(len(levels), end + _JOINED_FRAMES)
            frames = pcm[first * FRAME_SAMPLES : last * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
            gain = np.float32(10 ** ((_HEARD_AT_DB - levels[start:end].max()) / 20) / 32768)
            samples = (frames * gain * ~foreign[first:last, None]).ravel()
            chances = get_vad_model()(np.pad(samples, (0, -len(samples) % _WINDOW))).ravel()
            chances = chances[np.arange(last - first) * FRAME_SAMPLES // _WINDOW]
            for begins, ends in _runs(chances >= _MAY_BE_SPEECH, 1):
                voiced[first + begins : first + ends] |= chances[begins:ends].max() >= _SPEECH
    return voiced


def _background_db(levels: Levels) -> Levels:
    """Follows a noise that comes and goes, as on a line that is muted between turns."""
    levels = around(levels, 5).mean(axis=1)
    return np.asarray(around(around(levels, _STEADY_FRAMES).min(axis=1), _STEADY_FRAMES).max(axis=1))


def _edges(levels: Levels, own: NDArray[np.bool_], first: int, last: int) -> Iterator[tuple[int, int]]:
    """The audible parts of what Silero heard between two frames."""
    if own[first:last].sum() < _SHORTEST_FRAMES:
        return
    start, end = max(0, first - _AROUND_FRAMES), min(len(levels), last + _AROUND_FRAMES)
    peak_db = levels[first:last][own[first:last]].max()
    # A room's noise can come and go with the speaker, so it is measured beside each edge.
    beside = (levels[start:first], levels[last:end])
    before_db, after_db = (np.median(side) if len(side) else SILENCE_DB for side in beside)
    room_db = np.where(np.arange(start, end) < (first + last) / 2, before_db, after_db) + _ABOVE_BESIDE_DB
    least_db = room_db.clip(peak_db - _AUDIBLE_DB, peak_db - _SURELY_SPEECH_DB)
    audible = own[start:end] & (levels[start:end] > least_db)
    for begins, ends in _runs(audible, _JOINED_FRAMES):
        if audible[max(begins, first - start) : min(ends, last - start)].any():
            yield start + begins, start + ends


def _runs(marked: NDArray[np.bool_], apart: int) -> list[tuple[int, int]]:
    """The start and end of each run of marked frames. It takes `apart` other frames to end a run."""
    frames = np.flatnonzero(marked)
    if not len(frames):
        return []
    breaks = np.flatnonzero(np.diff(frames) > apart)
    starts, ends = frames[np.r_[0, breaks + 1]], frames[np.r_[breaks, -1]] + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))
