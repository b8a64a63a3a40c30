"""Transcribes a recording as a conversation would hear it, as one turn and without waiting."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agent.audio.pcm import HEARING_RATE, to_pcm
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES
from agent.conversation.commands import Command
from agent.conversation.driver import Driver
from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.conversation.turn import NO_WORDS
from agent.engines.protocols import Job, Priority, Recogniser, Speech
from agent.errors import AgentError
from agent.live.listener import Listener


class _OpenTurn(Driver):
    """Its wait never passes, and it makes no reply."""

    frames = 0

    def now_ms(self) -> int:
        return self.frames * FRAME_MS

    def heard_ms(self) -> int:
        return 0

    def obey(self, command: Command) -> None:
        pass


@dataclass
class _FinalsOnly:
    """Interims change no final transcript, so their cost is saved."""

    recogniser: Recogniser

    def __getattr__(self, name: str) -> Any:
        return getattr(self.recogniser, name)

    async def transcribe(self, speech: Speech, job: Job) -> str:
        if job.priority is Priority.INTERIM:
            return speech.last_interim
        return await self.recogniser.transcribe(speech, job)


async def transcribe_live(recogniser: Recogniser, speech: Speech) -> str:
    entries: list[Entry] = []
    driver = _OpenTurn(Settings(mode="off"), speech.language, entries.append)
    listener = Listener(driver, _FinalsOnly(recogniser), speech.vocabulary, lambda: None)
    padded = np.pad(speech.samples, (0, HEARING_RATE - len(speech.samples) % FRAME_SAMPLES))
    for frame in padded.reshape(-1, FRAME_SAMPLES):
        driver.frames += 1
        listener.hear(to_pcm(frame))
        await listener.tasks.wait()
    for entry in entries:
        if entry["type"] == "error" and entry["message"] != NO_WORDS:  # the rest may still have words
            raise AgentError(entry["message"])
    return driver.status.words
