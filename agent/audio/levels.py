"""Loudness, in decibels below full scale."""

import math

from agent.audio.pcm import Samples

SILENCE_DB = -100.0
_QUIETEST_SHOWN_DB, _LOUDEST_SHOWN_DB = -60, -10


def decibels(samples: Samples) -> float:
    """Measured around the mean, since some microphones add a constant offset."""
    if not len(samples):
        return SILENCE_DB
    centred = samples - samples.sum() / len(samples)  # np.var costs several times this, for every frame
    power = float(centred.dot(centred)) / len(samples)
    return max(SILENCE_DB, 10 * math.log10(power)) if power else SILENCE_DB


def waveform_level(db: float) -> int:
    share = (db - _QUIETEST_SHOWN_DB) / (_LOUDEST_SHOWN_DB - _QUIETEST_SHOWN_DB)
    return round(100 * min(1.0, max(0.0, share)))
