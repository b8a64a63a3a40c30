import asyncio
import json
import re
from copy import copy
from pathlib import Path

import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, resample
from agent.engines.local.whisper import WhisperRecogniser
from agent.engines.protocols import CLOSING, Job, Priority, Speech
from agent.errors import AgentError
from agent.live.scheduler import Scheduler
from agent.models import store
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES
from agent.models.speech.whisper import Decoded

SAMPLES = Path(__file__).parents[4] / "static" / "samples"
QUESTION = "What is the capital of France?"
MENU = ("latte", "cappuccino", "macchiato", "mocha", "dark roast", "skim milk")


@pytest.fixture(scope="module")
def recogniser(engines):
    return engines.recogniser


@pytest.fixture(scope="module")
def say(engines):
    async def say(text):
        samples = np.concatenate([sound.samples async for sound in engines.voice.speak(text, "en", Job())])
        return np.pad(resample(samples, SPEAKING_RATE, HEARING_RATE), (HEARING_RATE * 3 // 10, 0))

    return say


@pytest.fixture
def question():
    return read_audio(SAMPLES / "question.wav")


def letters(text):
    return re.sub(r"\W", "", text.lower())


async def test_the_bundled_samples_say_what_their_manifest_says(recogniser):
    entries = list(map(json.loads, (SAMPLES / "manifest.jsonl").read_text(encoding="utf-8").splitlines()))
    assert [entry["file"] for entry in entries] == ["question.wav", "pause.wav", "afterthought.wav"]
    for entry in entries:
        text = await recogniser.transcribe(Speech(read_audio(SAMPLES / entry["file"])), Job())
        assert letters(text) == letters(entry["text"])


async def test_it_notes_that_a_whole_sentence_closes_and_doubts_a_broken_one(recogniser, question):
    whole, broken = Speech(question), Speech(question[: len(question) * 6 // 10])  # before "France"
    for speech in (whole, broken):
        await recogniser.transcribe(speech, Job())
    assert whole.notes[CLOSING] > 0.9
    assert broken.notes[CLOSING] < 0.7


async def test_quiet_speech_and_telephone_speech_are_heard(recogniser, question):
    telephone = resample(resample(question, HEARING_RATE, 8_000), 8_000, HEARING_RATE)
    for samples in (question * np.float32(10 ** (-30 / 20)), telephone):
        assert await recogniser.transcribe(Speech(samples), Job()) == QUESTION


@pytest.mark.parametrize("vocabulary", [(), MENU])
@pytest.mark.parametrize(("word", "heard"), [("Seven.", "seven|7"), ("Yes.", "yes"), ("Two.", "two|2")])
async def test_a_lone_word_is_heard_once(recogniser, say, word, heard, vocabulary):
    text = await recogniser.transcribe(Speech(await say(word), vocabulary=vocabulary), Job())
    assert re.fullmatch(heard, letters(text))


def sounds_without_words():
    time = np.arange(2 * HEARING_RATE) / HEARING_RATE
    hiss = np.random.default_rng(0).normal(0, 0.2, len(time))
    return {
        "nothing": time[:0],
        "one sample": hiss[:1],
        "silence": 0 * time,
        "hiss": hiss,
        "hum": 0.3 * np.sign(np.sin(2 * np.pi * 50 * time)),
        "beep": 0.5 * np.sin(2 * np.pi * 880 * time) * (time % 1 > 0.5),
        "knocks": 3 * hiss * np.exp(-60 * (time % 0.3)),
    }


@pytest.mark.parametrize("name", sounds_without_words())
async def test_sound_without_words_gives_no_text(recogniser, name):
    speech = Speech(sounds_without_words()[name].astype(np.float32), last_interim="A latte.", vocabulary=MENU)
    assert await recogniser.transcribe(speech, Job()) == ""


@pytest.mark.parametrize(
    "interim", ["What is the cap", "What is the cattle of Spain?", "No. " * 300, "<|zh|>好"]
)
async def test_an_interim_does_not_change_the_final(recogniser, question, interim):
    speech = Speech(question, last_interim=interim)
    assert await recogniser.transcribe(speech, Job()) == QUESTION


async def test_a_vocabulary_settles_a_spelling(recogniser, say):
    samples = await say("My name is Catherine and I would like a table.")
    assert "Kathryn" not in await recogniser.transcribe(Speech(samples), Job())
    assert "Kathryn" in await recogniser.transcribe(Speech(samples, vocabulary=("Kathryn", "Jon")), Job())


async def test_an_unclear_sound_is_not_heard_as_the_vocabulary(recogniser, question):
    vocabulary = ("Book a table for two", "8 pm", "window", "terrace")
    text = await recogniser.transcribe(
        Speech(np.pad(question[14_000:20_000][::-1], (4800, 1600)), vocabulary=vocabulary), Job()
    )
    assert not re.search("table|window|terrace", text)


async def test_a_vocabulary_of_any_size_leaves_other_words_alone(recogniser, question):
    text = await recogniser.transcribe(Speech(question, vocabulary=MENU * 100), Job())
    assert letters(text) == letters(QUESTION)


async def test_prices_and_times_survive_being_spoken(recogniser, say):
    text = await recogniser.transcribe(Speech(await say("It costs $4.50, and we close at 8:30 pm.")), Job())
    assert "$4.50" in text
    assert "830pm" in letters(text)


async def test_a_long_recording_is_heard_in_order(recogniser, say):
    places = ["London", "Paris", "Tokyo", "Chicago", "Berlin", "Moscow", "Boston", "Madrid"]
    sentences = [await say(f"On the next morning we took the train to {place}.") for place in places]
    samples = np.concatenate([np.pad(sentence, (0, 4 * HEARING_RATE)) for sentence in sentences])
    assert len(samples) > 2 * recogniser.max_uncut_seconds * HEARING_RATE
    assert re.findall("|".join(places), await recogniser.transcribe(Speech(samples), Job())) == places


async def test_a_final_overtakes_an_interim(recogniser, question):
    jobs = [Job(Priority.INTERIM), Job(Priority.FINAL)]
    interim, final = (asyncio.create_task(recogniser.transcribe(Speech(question), job)) for job in jobs)
    done, _ = await asyncio.wait([interim, final], return_when=asyncio.FIRST_COMPLETED)
    assert done == {final}
    assert await interim == await final == QUESTION


def writing(recogniser, text_after):
    """A recogniser whose decoder writes `text_after(prompt)`."""
    model = copy(recogniser._model)

    def decode(audio, prompt, *arguments):
        yield
        return Decoded(model.tokens_of(text_after(model.text_of(prompt))), -0.1, ended=True)

    model.decode = decode
    return WhisperRecogniser(model, Scheduler())


async def test_chinese_comes_out_simplified(recogniser, question):
    traditional = writing(recogniser, lambda prompt: "請訂兩個人的位子")
    assert await traditional.transcribe(Speech(question, "zh"), Job()) == "请订两个人的位子"


@pytest.mark.parametrize("vocabulary", [(), ("订位", "靠窗")])
async def test_the_prompt_is_never_the_transcript(recogniser, question, vocabulary):
    quoting = writing(
        recogniser, lambda prompt: "我以下是普通话的句子。" if "普通话" in prompt else "把门锁了"
    )
    assert await quoting.transcribe(Speech(question, "zh", vocabulary=vocabulary), Job()) == "把门锁了"


async def test_a_short_mandarin_order_that_the_short_window_misses_is_heard(recogniser):
    """The clip says 换成豆奶, in Kokoro's voice zf_xiaobei."""
    speech = Speech(read_audio(Path(__file__).with_name("soy_milk_zh.wav")), "zh")
    assert "豆奶" in await recogniser.transcribe(speech, Job())


async def test_an_unknown_language_is_named(recogniser, question):
    with pytest.raises(AgentError, match="'klingon'"):
        await recogniser.transcribe(Speech(question, "klingon"), Job())


@pytest.mark.slow
async def test_another_size_loads_from_a_folder(tmp_path, monkeypatch, question):
    folder = store.fetch("openai/whisper-tiny", CHECKPOINT_FILES)
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path))
    stages = []
    recogniser = WhisperRecogniser.load(
        str(folder), Scheduler(), lambda progress: stages.append(progress.stage)
    )
    assert stages == ["converting", "loading", "ready"]
    assert await recogniser.transcribe(Speech(question), Job()) == QUESTION
