"""The loudness of each frame of a channel, and whether two channels are copies."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agent.audio.levels import SILENCE_DB
from agent.audio.voice_activity import FRAME_SAMPLES

Pcm = NDArray[np.int16]
Levels = NDArray[np.float32]  # in decibels, one for each frame

_BLOCK_FRAMES = 6000
_QUIETEST_NOISE_DB = -90
_SPEECH_RANGE_DB = 20  # below a channel's loudest frames
_COPY_SPREAD_DB = 6


def levels_of(pcm: Pcm) -> Levels:
    frames = pcm[: len(pcm) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    power = np.zeros(len(frames), np.float32)
    for first in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(first, first + _BLOCK_FRAMES)
        power[block] = frames[block].var(axis=1, dtype=np.float32) / 32768**2
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (SILENCE_DB / 10))), np.float32)


def around(levels: Levels, count: int) -> Levels:
    """A row for each frame, with the `count` frames that have it in their middle."""
    return sliding_window_view(np.pad(levels, count // 2, "edge"), count)


def noise_db(levels: Levels) -> float:
    """Speech has gaps and steady noise has none, so the quietest frames give the noise."""
    return max(_QUIETEST_NOISE_DB, float(np.percentile(levels, 10)))


def is_copy(one: Levels, other: Levels) -> bool:
    """Whether two channels have the same sound, at any volume. With two speakers, the louder one changes."""
    loud = loud_frames(one) | loud_frames(other)
    if not loud.any():
        return False
    low, high = np.percentile((one - other)[loud], [5, 95])
    return bool(high - low < _COPY_SPREAD_DB)


def loud_frames(levels: Levels) -> NDArray[np.bool_]:
    if not len(levels) or not (sounding := levels > noise_db(levels) + _SPEECH_RANGE_DB / 2).any():
        return np.zeros(len(levels), np.bool_)
    return np.asarray(sounding & (levels > np.percentile(levels[sounding], 95) - _SPEECH_RANGE_DB))
