"""Feeds a real Runner in real time with a user's speech, some noise and, if wanted, the agent's echo."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any, Self

import numpy as np

from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, Samples, from_pcm, resample, to_pcm
from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.engines.protocols import Chat, Engines, Job
from agent.live.runner import Runner
from agent.personas.desk import MemoryRecords
from agent.personas.persona import Persona
from agent.personas.registry import PERSONAS

FRAME = HEARING_RATE // 50
PER_MS = HEARING_RATE // 1000


async def spoken(engines: Engines, text: str) -> Samples:
    samples = np.concatenate([sound.samples async for sound in engines.voice.speak(text, "en", Job())])
    return resample(np.trim_zeros(samples, "b"), SPEAKING_RATE, HEARING_RATE)


class Room:
    def __init__(
        self,
        engines: Engines,
        persona: Persona = PERSONAS["assistant"],
        echo_db: float | None = None,
        **settings: Any,
    ) -> None:
        self.entries, self.records, self.audio = list[Entry](), MemoryRecords(), b""
        self._engines, self._echo_db = engines, echo_db
        self._audio_in = np.random.default_rng(0).normal(0, 3e-4, 180 * HEARING_RATE).astype(np.float32)
        self._heard = self._playing_until = 0
        self.runner = Runner(
            engines,
            persona,
            Settings().changed(settings),
            on_entry=self.entries.append,
            on_audio=self._play,
            records=self.records,
        )

    async def __aenter__(self) -> Self:
        self._microphone = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._microphone.cancel()
        await self.runner.close()

    def of(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries if entry["type"] == kind]

    async def say(self, *parts: str | Samples | float) -> int:
        """Each part is a text, samples, or seconds of pause. Returns when it will start, in milliseconds."""
        sounds = [await spoken(self._engines, part) if isinstance(part, str) else part for part in parts]
        at = start = self._heard + 10 * FRAME
        for sound in sounds:
            if isinstance(sound, int | float):
                at += round(sound * HEARING_RATE)
            else:
                self._audio_in[at : at + len(sound)] += sound
                at += len(sound)
        return start // PER_MS

    async def until(self, kind: str, count: int = 1) -> Entry:
        async with asyncio.timeout(90):
            while len(self.of(kind)) < count:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return self.of(kind)[count - 1]

    def _play(self, pcm: bytes) -> None:
        self.audio += pcm
        if self._echo_db is not None:
            samples = from_pcm(pcm)
            times = np.arange(0, len(samples), SPEAKING_RATE / HEARING_RATE)
            echo = np.interp(times, np.arange(len(samples)), samples) * 10 ** (self._echo_db / 20)
            start = max(self._playing_until, self.runner.now_ms() * PER_MS)
            self._playing_until = start + len(echo)
            self._audio_in[start + 200 * PER_MS :][: len(echo)] += echo

    async def _listen(self) -> None:
        while True:
            await asyncio.sleep(((self._heard + FRAME) / PER_MS - self.runner.now_ms()) / 1000)
            self._heard += FRAME
            self.runner.hear(to_pcm(self._audio_in[self._heard - FRAME : self._heard]))


STORY = (
    "The old lighthouse keeper climbed the stairs every evening at dusk, and he watched the fishing boats "
    "come home across the bay. His lamp never failed them in forty years of storms."
)


class Storyteller:
    """A scripted language model, whose reply is long enough to talk over."""

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str]:
        yield STORY
