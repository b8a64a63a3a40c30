"""Speaks a recording to the real engines, in real time, as a microphone would."""

import asyncio
import itertools
from typing import Any

from agent.audio.pcm import HEARING_RATE, Samples, to_pcm
from agent.conversation.log import Entry
from agent.conversation.report import report
from agent.conversation.settings import Settings
from agent.engines.protocols import Engines
from agent.personas.persona import Persona
from agent.runtime.runner import Runner

FRAME_MS = 20
_FRAME_BYTES = 2 * HEARING_RATE * FRAME_MS // 1000


async def replay(
    audio: Samples, engines: Engines, persona: Persona, settings: Settings, language: str = "en"
) -> dict[str, Any]:
    """The report of a new conversation. Its tools write to scratch records."""
    entries: list[Entry] = []
    runner = Runner(
        engines, persona, settings, language=language, on_entry=entries.append, on_audio=lambda pcm: None
    )
    pcm = to_pcm(audio)
    try:
        for number in itertools.count(1):
            frame = pcm[(number - 1) * _FRAME_BYTES : number * _FRAME_BYTES]
            if not frame and runner.machine.idle:
                break
            await asyncio.sleep((number * FRAME_MS - runner.now_ms()) / 1000)
            runner.hear(frame.ljust(_FRAME_BYTES, b"\0"))
    finally:
        await runner.close()
    return report(entries, runner.machine.history.messages())
