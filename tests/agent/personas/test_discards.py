"""The assistant explains a discard from the log of a real conversation."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from agent import PERSONAS, Engines, Runner, Settings, Sound
from agent.conversation.events import SettingsChanged
from agent.live.typist import NoRecogniser, Typist


async def generate(chat, job):
    yield "Paris."


async def speak(text, language, job):
    yield Sound(np.full(240, 0.1, np.float32))


class Talk:
    def __init__(self):
        self.entries = asyncio.Queue()
        llm = SimpleNamespace(generate=generate, calls_tools=False)
        engines = Engines(recogniser=NoRecogniser(), llm=llm, voice=SimpleNamespace(speak=speak))
        settings = Settings(wait_ms=5000, turn_detection="silence")
        self.runner = Runner(
            engines, PERSONAS["assistant"], settings, on_entry=self.entries.put_nowait, on_audio=len
        )
        self.typist = Typist(self.runner)

    async def until(self, kind):
        async with asyncio.timeout(20):
            while (entry := await self.entries.get())["type"] != kind:
                pass
        return entry

    async def draft(self, text):
        self.typist.type(0, text)
        self.typist.pause()
        await self.until("draft_ready")

    async def say(self, *parts):
        """With a draft after each part."""
        for part in parts:
            await self.draft(part)
        self.typist.end_turn()
        return (await self.until("reply_finished"))["text"]


@pytest.fixture
async def talk():
    talk = Talk()
    yield talk
    await talk.runner.close()


@pytest.mark.parametrize(
    "question", [["Why was that draft discarded?"], ["Why was", " that draft discarded?"]]
)
async def test_the_questions_own_drafts_do_not_change_the_answer(talk, question):
    assert (await talk.say(*question)).startswith("No draft was discarded")
    await talk.say("Name the capital", " of France.")
    await talk.say("Name it again.")
    assert "“Name the capital” because your words changed" in await talk.say(*question)


async def test_the_reason_is_the_one_in_the_log(talk):
    await talk.draft("Name a city.")
    talk.runner.feed(SettingsChanged(talk.runner.settings.changed({"wait_ms": 4000})))
    await talk.say()
    assert "“Name a city” because the settings changed" in await talk.say("Why was the draft discarded?")
