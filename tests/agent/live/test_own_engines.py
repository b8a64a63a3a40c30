"""Engines of one's own need one method each. Their optional methods are called if they have them."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from agent import PERSONAS, Chat, Engines, Job, Message, Runner, Settings, Sound
from agent.compare.fairness import start_afresh
from agent.conversation.events import SettingsChanged
from agent.errors import AgentError
from agent.live.typist import NoRecogniser, Typist
from agent.rag.drafts import Draft
from agent.rag.librarian import Librarian
from agent.rag.loading import rag_of
from agent.rag.prompts import WORDINGS

QUESTION = "What is the capital of France"


class Plain:
    async def generate(self, chat, job):
        yield "Yes."


class Full(Plain):
    def __init__(self):
        self.calls = set()

    async def prepare(self, chat, job):
        self.calls.add("prepare")

    async def end_probability(self, chat, job):
        self.calls.add("end_probability")
        return 0.5


class Detector:
    async def estimate_end(self, turn, job):
        return 0.9 if turn.chat.messages[-1].text == QUESTION else None


class BrokenDetector:
    async def estimate_end(self, turn, job):
        raise OSError("no model")


class Hum:
    async def speak(self, text, language, job):
        yield Sound(np.full(2400, 0.1, np.float32))


async def confidence_in_the_end(llm, detector):
    """Of one typed turn, which must be answered."""
    entries, finished = [], asyncio.Event()

    def on_entry(entry):
        entries.append(entry)
        if entry["type"] == "reply_finished":
            finished.set()

    engines, settings = Engines(NoRecogniser(), llm, Hum(), {}, detector), Settings(turn_detection="eager")
    runner = Runner(engines, PERSONAS["assistant"], settings, on_entry=on_entry, on_audio=lambda pcm: None)
    typist = Typist(runner)
    typist.type(0, QUESTION)
    typist.pause()
    await asyncio.wait_for(finished.wait(), 30)
    await runner.close()
    assert [entry["heard"] for entry in entries if entry["type"] == "reply_finished"] == ["Yes."]
    return [entry for entry in entries if entry["type"] == "wait_started"][-1].get("confidence")


@pytest.mark.parametrize(
    ("detector", "confidence"), [(None, None), (Detector(), 0.9), (BrokenDetector(), None)]
)
async def test_a_model_with_only_generate_converses(detector, confidence):
    assert await confidence_in_the_end(Plain(), detector) == confidence


async def test_without_a_detector_the_model_estimates_the_end():
    assert await confidence_in_the_end(llm := Full(), None) == 0.5
    assert llm.calls == {"prepare", "end_probability"}


async def test_a_detector_replaces_the_models_estimate():
    assert await confidence_in_the_end(llm := Full(), Detector()) == 0.9
    assert llm.calls == {"prepare"}


@pytest.mark.parametrize(("model", "probability"), [(Plain, None), (Full, 0.5)])
async def test_compare_and_the_librarian_take_any_model(model, probability):
    llm, chat = model(), Chat((Message("user", QUESTION),), rag="standard")
    rag = rag_of(None, SimpleNamespace(), llm, None, "en")
    librarian = Librarian(rag, None)
    await start_afresh(llm, chat.messages)
    await start_afresh(librarian, chat.messages, rag="standard")
    assert await librarian.end_probability(chat, Job()) == probability
    (scored,) = await rag.verifier.scored(QUESTION, [Draft("It says so.", "Paris.")], WORDINGS["en"], Job())
    assert scored.reflection == 0  # the log of certainty, since the model said yes


@pytest.mark.parametrize("fails", [False, True])
async def test_a_detector_is_loaded_once_when_adaptive_is_first_used(fails):
    entries, loads = [], []

    async def load():
        loads.append(1)
        if fails:
            raise AgentError("No model.")
        return Detector()

    engines = Engines(NoRecogniser(), Plain(), Hum(), load_detector=load)
    runner = Runner(
        engines, PERSONAS["assistant"], Settings(), on_entry=entries.append, on_audio=lambda pcm: None
    )
    await asyncio.sleep(0)
    assert not loads
    runner.feed(SettingsChanged(Settings(turn_detection="adaptive")))
    typist = Typist(runner)
    typist.type(0, QUESTION)
    typist.pause()
    while not (waits := [entry for entry in entries if "reasons" in entry]):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await runner.close()
    assert loads == [1] and waits[0]["reasons"] == ([] if fails else ["detector_ends"])
    assert [entry["message"] for entry in entries if entry["type"] == "error"] == ["No model."] * fails
