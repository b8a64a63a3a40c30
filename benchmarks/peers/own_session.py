"""Plays a script to our real-time runner."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

import numpy as np

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples, from_pcm, to_pcm
from agent.conversation.settings import Settings
from agent.engines.protocols import Chat, Engines, Job, Sound, Speech
from agent.live.runner import Runner
from agent.personas.persona import Persona
from agent.personas.tools import expects, read_only
from agent.text.chat import ToolCall
from benchmarks.manifest import bundled_manifest
from benchmarks.peers.script import ACT, FRAME_MS, PROMPT, READ, Call, Performance, result_of

STRETCH_MS = 600  # the longest that it can speak
_PER_MS = HEARING_RATE // 1000
_CUT_AT_MS = 900  # in a vowel of the sample, so that the speech has an exact end


@asynccontextmanager
async def running(show: Performance, wait_ms: int, mode: str = "llm-tts") -> AsyncIterator[Runner]:
    """The script plays until the block ends."""
    speech = read_audio(bundled_manifest().with_name("question.wav"))[: _CUT_AT_MS * _PER_MS]
    engines, settings = _Scripted(show), Settings(mode, wait_ms, turn_detection="silence")
    runner = Runner(
        Engines(engines, engines, engines),
        _persona(show),
        settings,
        on_entry=lambda _: None,
        on_audio=show.hear,
    )
    microphone = asyncio.create_task(_speak_to(runner, show, speech))
    try:
        yield runner
    finally:
        microphone.cancel()
        await runner.close()


async def _speak_to(runner: Runner, show: Performance, speech: Samples) -> None:
    """The runner has its real voice detector, so each stretch is real speech, though of other words."""
    heard_ms = 0
    async for said in show.microphone():
        frame = speech[(heard_ms - said.until_ms) * _PER_MS :] if said else np.zeros(HEARING_RATE, np.float32)
        runner.hear(to_pcm(frame[: FRAME_MS * _PER_MS]))
        heard_ms += FRAME_MS


class _Scripted:
    """The recogniser, the language model and the voice."""

    def __init__(self, show: Performance) -> None:
        self._show = show

    async def transcribe(self, speech: Speech, job: Job) -> str:
        begun = [said for said in self._show.user if said.at_ms < self._show.now_ms()]
        return await self._show.transcribe(begun[-1])

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        words, last = (
            [message.text for message in chat.messages if message.role == "user"][-1],
            chat.messages[-1],
        )
        async for piece in self._show.write(words, last.text if last.role == "tool" else None):
            yield ToolCall(piece.name, {"people": piece.people}) if isinstance(piece, Call) else piece

    async def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        yield Sound(from_pcm(await self._show.speak(text, SPEAKING_RATE)))


def _persona(show: Performance) -> Persona:
    @read_only
    async def count_free_tables(people: int) -> str:
        """Counts the free tables."""
        return await show.run_tool(Call(READ, people))

    @expects(lambda people: result_of(Call(ACT, people)))
    async def hold_table(people: int) -> str:
        """Holds a table."""
        return await show.run_tool(Call(ACT, people))

    return Persona(
        "script", {"en": "Script"}, {"en": PROMPT}, {"en": ""}, functions=[count_free_tables, hold_table]
    )
