import numpy as np

from agent.audio.pcm import HEARING_RATE
from agent.audio.pieces import split_at_quiet_points


def noise(seconds):
    return np.random.default_rng(0).uniform(-1, 1, int(seconds * HEARING_RATE)).astype(np.float32)


def test_a_cut_falls_in_a_pause_and_not_in_a_hush_inside_a_word():
    samples = np.concatenate([noise(6), noise(0.06) * 0, noise(2), noise(0.4) * 0.01, noise(6)])
    first, _ = split_at_quiet_points(samples, max_seconds=10)
    assert 8.06 < len(first) / HEARING_RATE < 8.46


def test_sound_with_no_pause_is_cut_too_and_nothing_is_lost():
    samples = noise(95)
    pieces = list(split_at_quiet_points(samples, max_seconds=10))
    assert max(map(len, pieces)) <= 10 * HEARING_RATE
    assert np.array_equal(np.concatenate(pieces), samples)


def test_what_fits_stays_whole():
    assert len(list(split_at_quiet_points(noise(10), max_seconds=10))) == 1
