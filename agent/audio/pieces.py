"""Cuts a long recording into pieces that a recogniser can take."""

from collections.abc import Iterator

import numpy as np

from agent.audio.pcm import HEARING_RATE, Samples

_STEP = HEARING_RATE // 50
_STEPS_IN_A_PAUSE = 12  # longer than the silence before a "t" inside a word


def split_at_quiet_points(samples: Samples, max_seconds: float) -> Iterator[Samples]:
    """Views of `samples`, in order and with nothing left out."""
    limit = int(max_seconds * HEARING_RATE)
    while len(samples) > limit:
        cut = limit // 2 + _quietest_point(samples[limit // 2 : limit])
        yield samples[:cut]
        samples = samples[cut:]
    yield samples


def _quietest_point(samples: Samples) -> int:
    energy = (samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP) ** 2).sum(axis=1)
    pauses = np.lib.stride_tricks.sliding_window_view(energy, _STEPS_IN_A_PAUSE).sum(axis=1)
    return (int(pauses.argmin()) + _STEPS_IN_A_PAUSE // 2) * _STEP
