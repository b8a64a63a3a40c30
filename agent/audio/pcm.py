"""Audio inside the agent is mono float32 in [-1, 1]; on the wire it is 16-bit little-endian."""

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

HEARING_RATE = 16_000
SPEAKING_RATE = 24_000


def from_pcm(pcm: bytes) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def to_pcm(samples: Samples) -> bytes:
    return np.rint(samples * 32768).clip(-32768.0, 32767.0).astype("<i2").tobytes()


def resample(samples: Samples, from_rate: int, to_rate: int) -> Samples:
    return np.asarray(soxr.resample(samples, from_rate, to_rate), np.float32)
