"""Takes each side's echo out of the other side's channel.

An echo rises and falls with its source, a fixed time later. That gives its delay and its loss. A filter then
cancels what it can, so that a quiet speaker is still heard under a loud one. Codecs distort an echo, so some
is always left. Any sound that is no louder than that counts as echo.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.audio.levels import SILENCE_DB
from agent.audio.voice_activity import FRAME_SAMPLES
from agent.recordings.calls.loudness import Levels, Pcm, around, levels_of, loud_frames

_DELAYS = range(-5, 100)  # frames. A recorder can also write one channel a little late
_CORRELATION = 0.25
_FEWEST_FRAMES = 30
_JITTER_FRAMES = 5
_REVERBERATION_DB_A_FRAME = 1
_MARGIN_DB = 7
_MOST_CANCELLED_DB = 12  # more is not counted on, because an echo's path can change during a call
_BLOCK_FRAMES = 100
_WINDOW = np.hanning(_BLOCK_FRAMES * FRAME_SAMPLES + 1)[:-1]  # its overlapping halves add up to 1


@dataclass
class _Echo:
    source: int
    sink: int
    delay: int
    frames: NDArray[np.intp]  # in which the source is loud, and the sink seems to have only its echo
    coupling_db: float


def remove_echoes(sounds: list[Pcm], levels: list[Levels]) -> list[tuple[Levels, Levels]]:
    """Changes `sounds` in place. Gives each one's new levels, and up to what level a frame may be echo."""
    echoes = [echo for pair in permutations(range(len(sounds)), 2) if (echo := _find(levels, *pair))]
    cleaned = list(levels)
    own = [heard > _ceiling_db(levels, echoes, index) for index, heard in enumerate(levels)]
    for echo in echoes:
        _cancel(sounds[echo.source], own[echo.source], sounds[echo.sink], echo.delay)
        cleaned[echo.sink] = levels_of(sounds[echo.sink])
        left = cleaned[echo.sink][echo.frames + echo.delay] - levels[echo.source][echo.frames]
        lowest_db = echo.coupling_db - _MOST_CANCELLED_DB
        echo.coupling_db = np.clip(np.percentile(left, 80), lowest_db, echo.coupling_db)
    return [(heard, _ceiling_db(cleaned, echoes, index)) for index, heard in enumerate(cleaned)]


def _find(levels: list[Levels], source: int, sink: int) -> _Echo | None:
    said, heard = levels[source], levels[sink]
    loud = np.flatnonzero(loud_frames(said))
    loud = loud[(loud > 2 - _DELAYS.start) & (loud < len(heard) - _DELAYS.stop)]

    def louder(delay: int) -> NDArray[np.intp]:
        return loud[said[loud] > heard[loud + delay] - _MARGIN_DB]

    def likeness(delay: int) -> float:
        if len(frames := louder(delay)) < _FEWEST_FRAMES:
            return 0
        rises, echoed = said[frames] - said[frames - 2], heard[frames + delay] - heard[frames + delay - 2]
        return float(rises @ echoed / (np.linalg.norm(rises) * np.linalg.norm(echoed) + 1e-9))

    delay = max(_DELAYS, key=likeness)
    if likeness(delay) < _CORRELATION:
        return None
    frames = louder(delay)
    return _Echo(source, sink, delay, frames, float(np.median(heard[frames + delay] - said[frames])))


def _ceiling_db(levels: list[Levels], echoes: list[_Echo], sink: int) -> Levels:
    ceiling = np.full_like(levels[sink], SILENCE_DB)
    for echo in (echo for echo in echoes if echo.sink == sink):
        about = around(np.roll(levels[echo.source], echo.delay), _JITTER_FRAMES).max(axis=1)
        decay = _REVERBERATION_DB_A_FRAME * np.arange(len(about))
        ringing = np.maximum.accumulate(about + decay) - decay
        np.maximum(ceiling, ringing + echo.coupling_db + _MARGIN_DB, out=ceiling)
    return ceiling


def _cancel(source: Pcm, own: NDArray[np.bool_], sink: Pcm, delay: int) -> None:
    """Fits one filter to the whole call by least squares, and subtracts the source as filtered by it."""

    def blocks() -> Iterator[tuple[int, NDArray[np.complex128]]]:
        """Where each block of the sink starts, and the spectrum of what the source said to cause its echo."""
        for first in range(-_BLOCK_FRAMES // 2, len(own), _BLOCK_FRAMES // 2):
            if (speaking := _block(own, first, _BLOCK_FRAMES)).any():
                said = _block(source, first * FRAME_SAMPLES) * speaking.repeat(FRAME_SAMPLES)
                yield (first + delay) * FRAME_SAMPLES, np.fft.rfft(said * _WINDOW)

    shared, power = np.zeros(len(_WINDOW) // 2 + 1, np.complex128), np.zeros(len(_WINDOW) // 2 + 1)
    for start, said in blocks():
        heard = _block(sink, start) * _WINDOW
        weight = 1 / (heard @ heard + len(_WINDOW))  # a block in which both speak counts for little
        shared += weight * np.fft.rfft(heard) * said.conj()
        power += weight * np.abs(said) ** 2
    response = shared / (power + 1e-6 * power.mean() + 1e-9)
    for start, said in blocks():
        part = sink[max(0, start) : max(0, start + len(_WINDOW))]
        echo = np.fft.irfft(response * said)[max(0, -start) :][: len(part)]
        part[:] = np.rint(part - echo).clip(-32768, 32767)


def _block(values: NDArray[Any], start: int, length: int = len(_WINDOW)) -> NDArray[Any]:
    """With zeros for what lies outside the call."""
    inside, before = values[max(0, start) : max(0, start + length)], min(length, max(0, -start))
    return np.pad(inside, (before, length - before - len(inside)))
