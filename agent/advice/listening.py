"""Asks the real engines about recorded speech: its words, and whether a pause ends the turn."""

import asyncio
from dataclasses import dataclass

from agent.advice.calls import Estimates
from agent.audio.pcm import HEARING_RATE, Samples
from agent.engines.protocols import (
    CLOSING,
    EndDetector,
    Engines,
    Job,
    Priority,
    Recogniser,
    Speech,
    TurnSoFar,
)
from agent.live.end_estimate import estimate_end, gather_signs
from agent.personas.assistant import PERSONA
from agent.text.chat import Message
from agent.text.cues import left_open
from agent.text.words import join


@dataclass(frozen=True)
class Listening:
    loop: asyncio.Runner
    language: str

    def transcribe(self, recogniser: Recogniser, samples: Samples) -> str:
        return self.loop.run(recogniser.transcribe(Speech(samples, self.language), Job(Priority.FINAL)))

    def detector_of(self, engines: Engines) -> EndDetector | None:
        """The one that `adaptive` would use in a live conversation."""

        async def load() -> EndDetector | None:
            return await engines.load_detector() if engines.load_detector else None

        return engines.end_detector or self.loop.run(load())

    def estimate(
        self, engines: Engines, detector: EndDetector | None, texts: list[str], samples: Samples
    ) -> Estimates:
        words = join(texts, self.language)
        # As in a conversation, the recogniser hears a stretch after those before it.
        context = round(getattr(engines.recogniser, "context_seconds", 0) * HEARING_RATE)
        speech = Speech(samples[-context:], self.language)
        if context:
            self.loop.run(engines.recogniser.transcribe(speech, Job(Priority.FINAL)))
        chat = PERSONA.chat(self.language, (Message("user", left_open(words)),))
        turn = TurnSoFar(chat, samples, closing=speech.notes.get(CLOSING))
        return Estimates(
            self.loop.run(estimate_end(words, turn, engines, Job())),
            self.loop.run(gather_signs(words, turn, engines, detector, Job())),
        )
