"""Speaks a recording to the real engines, in real time, as a microphone would."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

from agent.audio.pcm import HEARING_RATE, Samples, to_pcm
from agent.conversation.log import Entry
from agent.conversation.report import report
from agent.conversation.settings import Settings
from agent.engines.protocols import Engines
from agent.live.runner import Runner
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from agent.prediction.memory import Memory

FRAME_MS = 20
_FRAME_BYTES = 2 * HEARING_RATE * FRAME_MS // 1000


async def replay(
    audio: Samples,
    engines: Engines,
    persona: Persona,
    settings: Settings,
    language: str = "en",
    *,
    on_entry: Callable[[Entry], None] = lambda entry: None,
    on_audio: Callable[[bytes], None] = lambda pcm: None,
    whole_reply: bool = True,
    memory: Memory | None = None,
) -> dict[str, Any]:
    """The report of a new conversation. Its tools write to scratch records.

    Without `whole_reply`, it ends at the last reply's first sound, when the gap and the waste are known.
    """
    entries: list[Entry] = []

    def keep(entry: Entry) -> None:
        entries.append(entry)
        on_entry(entry)

    def is_answered() -> bool:
        status = runner.status
        return status.idle or (status.sounding and not status.stretches and not whole_reply)

    await PersonaModel(engines.llm, persona).learn_examples()
    runner = Runner(
        engines, persona, settings, language=language, on_entry=keep, on_audio=on_audio, memory=memory
    )
    pcm = to_pcm(audio)
    try:
        for number in itertools.count(1):
            frame = pcm[(number - 1) * _FRAME_BYTES : number * _FRAME_BYTES]
            if not frame and is_answered():
                break
            await asyncio.sleep((number * FRAME_MS - runner.now_ms()) / 1000)
            runner.hear(frame.ljust(_FRAME_BYTES, b"\0"))
    finally:
        await runner.close()
    return report(entries, runner.status.history)
