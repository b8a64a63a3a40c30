import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.audio.levels import SILENCE_DB, decibels
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES, VoiceActivity
from tests.serving import ROOT

QUESTION_END_MS = 2020


def sample(name):
    return read_audio(ROOT / "static" / "samples" / name)


def stretches(audio, noise=3e-4):
    audio = np.pad(audio, (0, 16_000 - len(audio) % FRAME_SAMPLES))
    audio = audio + np.random.default_rng(0).normal(0, noise, len(audio)).astype(np.float32)
    activity = VoiceActivity()
    heard = (activity.hear(frame, decibels(frame), SILENCE_DB) for frame in audio.reshape(-1, FRAME_SAMPLES))
    return [stretch for stretch in heard if stretch and stretch.ended]


@pytest.mark.parametrize("offset", [0, 0.2])
def test_speech_is_dated_back_to_its_true_start_and_end(offset):
    (stretch,) = stretches(sample("question.wav") + np.float32(offset))[:1]
    assert stretch.start_frame * FRAME_MS == pytest.approx(300, abs=50)
    assert stretch.end_frame * FRAME_MS == pytest.approx(QUESTION_END_MS, abs=60)


def test_a_pause_makes_two_stretches():
    assert len(stretches(sample("pause.wav"))) == 2


@pytest.mark.parametrize("noise", [0, 3e-4, 0.03])
def test_steady_noise_is_no_speech(noise):
    assert not stretches(np.zeros(80_000, np.float32), noise)


def test_noise_that_starts_and_goes_on_is_let_go_within_three_seconds():
    rain = np.pad(np.random.default_rng(1).normal(0, 0.05, 320_000).astype(np.float32), (32_000, 0))
    assert all(stretch.end_frame * FRAME_MS < 5000 for stretch in stretches(rain))


def test_a_monologue_of_minutes_comes_in_bounded_pieces_with_nothing_lost():
    breathless = np.tile(sample("question.wav")[4800 : 16 * QUESTION_END_MS], 100)
    pieces = [len(stretch.samples) for stretch in stretches(np.pad(breathless, (8000, 0)))]
    assert max(pieces) <= 25 * 16_000
    assert sum(pieces) >= len(breathless)


def test_the_late_release_of_a_last_consonant_dates_the_end_and_prolongs_nothing():
    speech = sample("question.wav")
    (plain,) = stretches(speech)
    release = (plain.end_frame + 12) * FRAME_SAMPLES
    speech[release : release + FRAME_SAMPLES] += np.random.default_rng(1).normal(0, 0.03, FRAME_SAMPLES)
    (released,) = stretches(speech)
    assert plain.true_end_frame < plain.end_frame + 5
    assert released.true_end_frame == plain.end_frame + 13
    assert len(released.frames) == len(plain.frames)
