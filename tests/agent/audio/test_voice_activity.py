import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.audio.levels import SILENCE_DB, decibels
from agent.audio.voice_activity import (
    FRAME_MS,
    FRAME_SAMPLES,
    PAUSE_FRAMES,
    SILENT_PAUSE_FRAMES,
    VoiceActivity,
)
from tests.support.serving import ROOT

QUESTION_END_MS = 2020


def sample(name):
    return read_audio(ROOT / "static" / "samples" / name)


def stretches(audio, noise=3e-4, replying=False):
    audio = np.pad(audio, (0, 16_000 - len(audio) % FRAME_SAMPLES))
    audio = audio + np.random.default_rng(0).normal(0, noise, len(audio)).astype(np.float32)
    activity = VoiceActivity()
    frames = audio.reshape(-1, FRAME_SAMPLES)
    heard = (activity.hear(frame, decibels(frame), SILENCE_DB, replying) for frame in frames)
    return [stretch for stretch in heard if stretch and stretch.ended]


@pytest.mark.parametrize("offset", [0, 0.2])
def test_speech_is_dated_back_to_its_true_start_and_end(offset):
    (stretch,) = stretches(sample("question.wav") + np.float32(offset))[:1]
    assert stretch.start_frame * FRAME_MS == pytest.approx(300, abs=50)
    assert stretch.end_frame * FRAME_MS == pytest.approx(QUESTION_END_MS, abs=60)


def test_a_pause_makes_two_stretches():
    assert len(stretches(sample("pause.wav"))) == 2


def test_the_stretches_around_a_short_pause_join_with_no_audio_lost_or_repeated():
    words = sample("question.wav")[: 16 * QUESTION_END_MS]
    audio = np.concatenate([words, np.zeros(16 * 200, np.float32), words[4800:]])
    audio += np.random.default_rng(0).normal(0, 3e-4, len(audio)).astype(np.float32)
    first, second = stretches(audio, noise=0)
    start = np.flatnonzero(audio == first.samples[0])[0]
    joined = np.concatenate([first.samples, second.samples])[: len(audio) - start]
    assert np.array_equal(joined, audio[start:])


@pytest.mark.parametrize("noise", [0, 3e-4, 0.03])
def test_steady_noise_is_no_speech(noise):
    assert not stretches(np.zeros(80_000, np.float32), noise)


def test_noise_that_starts_and_goes_on_is_no_speech():
    rain = np.pad(np.random.default_rng(1).normal(0, 0.05, 320_000).astype(np.float32), (32_000, 0))
    assert not stretches(rain)


def test_a_monologue_of_minutes_comes_in_bounded_pieces_with_nothing_lost():
    breathless = np.tile(sample("question.wav")[4800 : 16 * QUESTION_END_MS], 100)
    pieces = [len(stretch.samples) for stretch in stretches(np.pad(breathless, (8000, 0)))]
    assert max(pieces) <= 25 * 16_000
    assert sum(pieces) >= len(breathless)


def test_the_late_release_of_a_last_consonant_dates_the_end_and_does_not_restart_the_pause():
    speech = sample("question.wav")
    (plain,) = stretches(speech)
    release = (plain.end_frame + 12) * FRAME_SAMPLES
    speech[release : release + FRAME_SAMPLES] += np.random.default_rng(1).normal(0, 0.03, FRAME_SAMPLES)
    (released,) = stretches(speech)
    assert plain.true_end_frame < plain.end_frame + 5
    assert released.true_end_frame == plain.end_frame + 13
    assert len(released.frames) == len(plain.frames) + PAUSE_FRAMES - SILENT_PAUSE_FRAMES - (
        plain.true_end_frame - plain.end_frame
    )


def talker(seconds):
    """Speech with no pause, from the first sample."""
    return np.resize(sample("afterthought.wav")[5600:24_000], seconds * 16_000)


def chords(seconds):
    time = np.arange(seconds * 16_000) / 16_000
    pitch = 220 * 2 ** (np.array([0, 4, 7, 5])[(2 * time).astype(int) % 4] / 12)
    notes = (np.sin(2 * np.pi * k * note * pitch * time) / k**2 for k in (1, 2, 3) for note in (1, 1.26, 1.5))
    return sum(notes) * np.exp(-6 * (time % 0.5))


def drums(seconds):
    time = np.arange(seconds * 16_000) / 16_000
    return np.random.default_rng(2).normal(0, 1, len(time)) * np.exp(-20 * (time % 0.25))


def at_level(sound, db):
    """Relative to the question."""
    question_db = decibels(sample("question.wav")[4800 : 16 * QUESTION_END_MS])
    return (sound * 10 ** ((question_db + db - decibels(sound)) / 20)).astype(np.float32)


def question_over(background, after_ms=0):
    question = np.pad(sample("question.wav"), (16 * after_ms, 0))
    return background + np.pad(question, (0, len(background) - len(question)))


@pytest.mark.parametrize("music", [chords, drums])
def test_music_starts_no_segment(music):
    assert not stretches(at_level(music(5), 0))


@pytest.mark.parametrize(("sound", "db"), [(chords, -6), (drums, -6), (talker, -18)])
def test_a_background_does_not_hold_a_segment_open_or_start_another(sound, db):
    (stretch,) = stretches(question_over(at_level(sound(8), db), after_ms=200))
    assert -60 <= stretch.true_end_frame * FRAME_MS - 200 - QUESTION_END_MS <= 300
    assert len(stretch.frames) * FRAME_MS < QUESTION_END_MS + 500


def test_the_speaker_takes_over_a_segment_that_a_quiet_voice_started():
    (stretch,) = stretches(question_over(at_level(talker(6), -18), after_ms=1000))
    assert stretch.cuts and 1000 <= stretch.start_frame * FRAME_MS <= 1300
    assert len(stretch.frames) * FRAME_MS < QUESTION_END_MS + 200


def test_a_quiet_voice_that_starts_during_the_last_word_is_cut_off():
    (stretch,) = stretches(question_over(np.pad(at_level(talker(4), -21), (16 * 1800, 0))))
    assert -60 <= stretch.true_end_frame * FRAME_MS - QUESTION_END_MS <= 300
    assert len(stretch.frames) * FRAME_MS < QUESTION_END_MS + 300


def test_the_softer_end_of_a_sentence_with_no_gap_is_kept():
    sentence = at_level(talker(3), 0)
    sentence[32_000:] *= 0.7
    in_its_gaps = at_level(np.random.default_rng(3).normal(0, 1, len(sentence)), -9)
    (stretch,) = stretches(np.pad(sentence + in_its_gaps, (8000, 0)))
    assert stretch.true_end_frame * FRAME_MS == pytest.approx(3500, abs=150)


def test_a_soft_speaker_alone_is_heard():
    (stretch,) = stretches(sample("question.wav") / 10)
    assert stretch.true_end_frame * FRAME_MS == pytest.approx(QUESTION_END_MS, abs=100)


@pytest.mark.parametrize(
    ("silence_s", "replying", "heard"), [(1, False, False), (4, False, True), (4, True, False)]
)
def test_a_softer_speaker_is_heard_after_a_silence_but_not_during_a_reply(silence_s, replying, heard):
    question = sample("question.wav")
    both = np.concatenate([question, np.zeros(16_000 * silence_s, np.float32), question / 10])
    assert len(stretches(both, replying=replying)) == 1 + heard


def test_a_softer_speaker_who_never_pauses_is_heard_in_the_end():
    later = stretches(question_over(at_level(talker(25), -18)))[1]
    assert later.start_frame * FRAME_MS == pytest.approx(QUESTION_END_MS + 20_000, abs=1000)


def test_the_speaker_is_heard_again_over_a_quiet_voice_at_once():
    _, again = stretches(question_over(question_over(at_level(talker(8), -18)), after_ms=4000), replying=True)
    assert again.start_frame * FRAME_MS == pytest.approx(4300, abs=150)
