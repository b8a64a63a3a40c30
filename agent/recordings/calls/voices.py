"""Tells whether one channel has two speakers, from the colour of their voices. It needs no model."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agent.audio.pcm import HEARING_RATE
from agent.audio.voice_activity import FRAME_SAMPLES
from agent.recordings.calls.loudness import Pcm
from agent.recordings.calls.speech import Span
from agent.recordings.calls.turns import CallTurn

_WINDOW = np.hanning(512)
_TELEPHONE_BAND = slice(2, 120)  # of the window's spectrum
_COEFFICIENTS = 40
_SHORTEST_MS, _LONGEST_MS = 600, 10_000  # a shorter stretch shows its words more than its speaker
_FEWEST_FRAMES = 120  # of each speaker
# How far apart two voices must be, in standard deviations of one. A longer turn is less likely to be one
# caller's, and its voices are measured better, so it takes less.
_TURN_MS, _APART = (10_000, 30_000, 120_000), (4, 2.2, 0)


def has_two_speakers(pcm: Pcm, turns: Sequence[CallTurn]) -> bool:
    """A conversation on one channel looks like a few long turns, in each of which the voice changes."""
    mixed = (t for t in turns if _distance(pcm, t.speech) > np.interp(t.span.ms, _TURN_MS, _APART))
    return sum(turn.span.ms for turn in mixed) > sum(turn.span.ms for turn in turns) / 2


def _distance(pcm: Pcm, speech: list[Span]) -> float:
    """Sorts the stretches into two groups, and gives the Mahalanobis distance between those."""
    means, counts, scatter = [], [], np.eye(_COEFFICIENTS) * 1e-6
    for span in (span for span in speech if span.ms >= _SHORTEST_MS):
        cepstra = _cepstra(pcm, span)
        means.append(cepstra.mean(axis=0))
        counts.append(len(cepstra))
        scatter += (cepstra - means[-1]).T @ (cepstra - means[-1])
    if len(means) < 2:
        return 0
    weights = np.array(counts)
    points = np.linalg.solve(np.linalg.cholesky(scatter / weights.sum()), np.transpose(means)).T
    points -= np.average(points, 0, weights)
    widest = np.linalg.svd(points * np.sqrt(weights)[:, None], full_matrices=False).Vh[0]
    groups = [points @ widest > 0, points @ widest <= 0]
    if min(weights[group].sum() for group in groups) < _FEWEST_FRAMES:
        return 0
    one, other = (np.average(points[group], 0, weights[group]) for group in groups)
    return float(np.linalg.norm(one - other))


def _cepstra(pcm: Pcm, span: Span) -> NDArray[np.float64]:
    """A row for each loud frame. The first coefficient is only the volume, and is left out."""
    samples = pcm[span.start_ms * HEARING_RATE // 1000 :][: min(span.ms, _LONGEST_MS) * HEARING_RATE // 1000]
    frames = sliding_window_view(samples, len(_WINDOW))[::FRAME_SAMPLES] * _WINDOW
    power = np.abs(np.fft.rfft(frames)[:, _TELEPHONE_BAND]) ** 2
    power = power[power.sum(axis=1) >= power.sum(axis=1).max() / 300]
    return np.fft.irfft(np.log(power + 1e-5 * power.mean() + 1e-9))[:, 1 : _COEFFICIENTS + 1]
