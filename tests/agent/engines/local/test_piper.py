import json
import shutil

import numpy as np
import onnx
import piper
import pytest

from agent.audio.pcm import SPEAKING_RATE
from agent.engines.local.piper import PiperVoice
from agent.engines.protocols import Job
from agent.errors import AgentError
from agent.live.scheduler import Scheduler
from agent.models import defaults
from agent.models.progress import ignore_progress
from agent.models.speech.piper_voices import _open, find_voice, is_downloaded, read_config

CHUNKS = ["Yes.", "Sure,", "Four is fine", "The capital of France is Paris, on the Seine.", "How many?"]


@pytest.fixture(scope="module")
def voice():
    return PiperVoice.load(defaults.VOICE, Scheduler())


async def sounds(voice, text, language="en"):
    return [sound.samples async for sound in voice.speak(text, language, Job())]


async def say(voice, text):
    return np.concatenate(await sounds(voice, text))


@pytest.mark.parametrize("text", CHUNKS)
async def test_a_chunk_is_audible_at_once_and_never_clips(voice, text):
    samples = await say(voice, text)
    assert samples.dtype == np.float32
    assert np.abs(samples[: SPEAKING_RATE // 100]).max() > 0.01
    assert np.abs(samples).max() < 1


async def test_chunks_are_about_equally_loud(voice):
    levels_db = []
    for text in CHUNKS:
        samples = await say(voice, text)
        levels_db.append(10 * np.log10(np.mean(samples[np.abs(samples) > 0.01] ** 2)))
    assert -22 < min(levels_db) < max(levels_db) < -15


async def test_a_chunk_starts_before_the_rest_is_made_and_sounds_as_if_made_whole(voice):
    file = find_voice(defaults.VOICE, ignore_progress)
    model = piper.PiperVoice(_open(onnx.load(file)), piper.PiperConfig.from_dict(read_config(file)))
    (whole,) = await sounds(PiperVoice("whole", model, "en", Scheduler()), CHUNKS[3])
    first, rest = await sounds(voice, CHUNKS[3])
    assert len(first) < SPEAKING_RATE / 2
    assert np.allclose(np.concatenate([first, rest]), whole, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "least_ms", "most_ms"),
    [("The table is", 0, 60), ("Of course,", 120, 220), ("It is done.", 250, 400), ("Say “yes.”", 250, 400)],
)
async def test_the_closing_pause_suits_the_punctuation(voice, text, least_ms, most_ms):
    samples = await say(voice, text)
    assert least_ms <= np.argmax(np.abs(samples[::-1]) > 0.005) * 1000 / SPEAKING_RATE <= most_ms


async def test_the_same_text_gives_the_same_audio(voice):
    first = await say(voice, "A table for two.")
    await say(voice, "Something else.")
    assert np.array_equal(first, await say(voice, "A table for two."))


async def test_word_times_count_the_written_words_over_all_sentences(voice):
    parts = [sound async for sound in voice.speak("Hello. Pay $777.77 now.", "en", Job())]
    ends = dict(end for sound in parts for end in sound.word_ends)
    duration_ms = sum(len(sound.samples) for sound in parts) * 1000 / SPEAKING_RATE
    assert list(ends) == [6, 10, 18, 23]
    assert ends[23] == pytest.approx(duration_ms)
    assert ends[18] - ends[10] > 0.7 * duration_ms


async def test_an_endless_sentence_comes_in_parts(voice):
    parts = await sounds(voice, "and the road goes ever on " * 16)
    assert len(parts) > 1
    assert max(map(len, parts)) < 15 * SPEAKING_RATE


@pytest.mark.parametrize("text", ["", " \n", "...", "**", "😀", "？"])
async def test_nothing_to_say_gives_no_sound(voice, text):
    assert await sounds(voice, text) == []


@pytest.mark.parametrize("text", ["好的，已经为您订好了。", "OK，两位，晚上八点。", "Привет!"])
async def test_a_script_that_the_voice_cannot_speak_names_the_fix(voice, text):
    assert voice.languages == {"en"}
    with pytest.raises(AgentError, match="SPECDEMO_VOICE"):
        await sounds(voice, text, "zh")


async def test_the_odd_foreign_letter_is_passed_over(voice):
    assert np.array_equal(await say(voice, "It is Beijing 北京."), await say(voice, "It is Beijing ."))


@pytest.mark.slow
async def test_a_chinese_voice_loads_from_a_folder_or_a_file(tmp_path):
    english = find_voice(defaults.VOICE, ignore_progress)
    config = read_config(english) | {"language": {"code": "zh_CN"}, "espeak": {"voice": "cmn"}}
    shutil.copyfile(english, tmp_path / "stand-in.onnx")
    (tmp_path / "stand-in.onnx.json").write_text(json.dumps(config), encoding="utf-8")
    for source in (tmp_path, tmp_path / "stand-in.onnx"):
        voice = PiperVoice.load(str(source), Scheduler())
        assert voice.languages == {"zh"}
        assert await sounds(voice, "你好，两位。", "zh")
    assert np.array_equal(await say(voice, "好，两位。请坐"), await say(voice, "好, 两位. 请坐"))


def test_a_source_that_is_no_voice_names_the_fix(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.onnx").write_bytes(b"not a model")
    for source in ("nobody", tmp_path / "missing.onnx", tmp_path / "empty", tmp_path / "broken.onnx"):
        with pytest.raises(AgentError, match="SPECDEMO_VOICE"):
            PiperVoice.load(str(source), Scheduler())


@pytest.mark.usefixtures("voice")
def test_a_voice_counts_as_downloaded_only_in_its_cache(tmp_path, monkeypatch):
    assert is_downloaded(defaults.VOICE)
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path))
    assert not is_downloaded(defaults.VOICE)


@pytest.mark.slow
def test_a_pinyin_voice_is_refused_before_piper_downloads_for_it(tmp_path, monkeypatch):
    english = find_voice(defaults.VOICE, ignore_progress)
    shutil.copyfile(english, tmp_path / "stand-in.onnx")
    config = read_config(english) | {"language": {"code": "zh_CN"}, "phoneme_type": "pinyin"}
    (tmp_path / "stand-in.onnx.json").write_text(json.dumps(config), encoding="utf-8")
    monkeypatch.setattr(piper.PiperVoice, "phonemize", lambda *_: pytest.fail("It would download g2pW"))
    with pytest.raises(AgentError, match="needs the pinyin model g2pW"):
        PiperVoice.load(str(tmp_path), Scheduler())
