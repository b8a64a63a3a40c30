import shutil

import numpy as np
import pytest

from agent.audio.pcm import SPEAKING_RATE
from agent.engines.local import voices
from agent.engines.protocols import Job
from agent.errors import AgentError
from agent.live.scheduler import Scheduler
from agent.models import hub
from agent.models.progress import ignore_progress
from agent.models.speech import kokoro_voices
from tests.support.kokoro import voice_file


@pytest.fixture(scope="module")
def voice(kokoro_voice):
    return voices.load(kokoro_voice, Scheduler())


async def sounds(voice, text):
    return [sound.samples async for sound in voice.speak(text, "zh", Job())]


async def test_a_chunk_is_audible_at_once_ends_with_its_pause_and_is_the_same_each_time(voice):
    samples = np.concatenate(await sounds(voice, "好的，"))
    assert np.abs(samples[: SPEAKING_RATE // 100]).max() > 0.01
    assert 120 <= np.argmax(np.abs(samples[::-1]) > 0.005) * 1000 / SPEAKING_RATE <= 220
    assert np.array_equal(samples, np.concatenate(await sounds(voice, "好的，")))


async def test_a_sentence_comes_in_short_parts_that_join_into_the_whole(voice):
    model, phonemes = voice._model, "mi↗ŋtʰjɛ→n wa↓nʂa↘ŋ ʨjɛ↘n."
    parts = [part for part, _ in model.stream(phonemes) if len(part)]
    frames, pitch, _ = model._plan(phonemes)
    whole = model._sound(frames, pitch, 0, frames.shape[2])
    joined = np.concatenate(parts)
    starts = range(0, len(whole) - len(joined), 300)
    error = min(np.std(whole[start : start + len(joined)] - joined) for start in starts)
    assert len(parts) > 1
    assert len(parts[0]) < SPEAKING_RATE / 2
    assert error < 0.15 * np.std(joined)  # 8-bit rounding differs between passes


@pytest.mark.parametrize("text", ["", "……", "😀", "？"])
async def test_nothing_to_say_gives_no_sound(voice, text):
    assert await sounds(voice, text) == []


async def test_a_script_that_it_cannot_read_is_an_error(voice):
    with pytest.raises(AgentError, match="zf_xiaoxiao cannot speak “Привет”"):
        await sounds(voice, "Привет!")


@pytest.mark.parametrize("source", ["", "xiaoxiao", "missing.bin", __file__, "."])
def test_a_source_that_is_no_voice_is_refused_before_any_download(source, monkeypatch):
    monkeypatch.setattr(hub, "download", lambda *_: pytest.fail("It would download the model"))
    with pytest.raises(AgentError, match="is not a Kokoro voice"):
        voices.load(f"kokoro:{source}", Scheduler())


@pytest.mark.slow
def test_a_name_fetches_that_voice_alone(tmp_path, monkeypatch):
    def download(name, choose, folder, on_progress):
        (file,) = choose(["onnx/model.onnx", "voices/zf_xiaoxiao.bin", "voices/zm_yunxi.bin"])
        (folder / "voices").mkdir()
        shutil.copyfile(voice_file(file.removeprefix("voices/").removesuffix(".bin")), folder / file)
        return [file]

    monkeypatch.setattr(hub, "download", download)
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path))
    styles = kokoro_voices.read_styles("zm_yunxi", ignore_progress)
    assert styles.tobytes() == voice_file("zm_yunxi").read_bytes()
    assert not voices.is_downloaded("kokoro:zm_yunxi")  # the model is still missing
