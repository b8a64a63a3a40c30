"""A recogniser behind the transcription API: one request for each pause, and no interims."""

import asyncio
from typing import Any

import numpy as np

from agent.audio.files import wav_bytes
from agent.audio.pcm import HEARING_RATE, Samples
from agent.audio.pieces import split_at_quiet_points
from agent.engines.hallucinations import Voicing, believable_words, voicing_of
from agent.engines.hosted.openai_service import Service, service_for
from agent.engines.protocols import Job, Recogniser, Speech
from agent.text.words import join, simplified

_PIECE_SECONDS = 60  # of a long recording: small enough to upload and answer within the stall limit
_SHORTEST_SAMPLES = HEARING_RATE // 5  # the API refuses very short audio


def load(model: str, *_: object) -> "OpenAIRecogniser":
    return OpenAIRecogniser(service_for("stt"), model)


class OpenAIRecogniser(Recogniser):
    def __init__(self, service: Service, model: str) -> None:
        self._service = service
        self._model = model
        voicing_of(np.zeros(HEARING_RATE, np.float32))  # loads the detector

    def prepare(self) -> None:
        self._service.warm()

    async def transcribe(self, speech: Speech, job: Job) -> str:
        pieces = split_at_quiet_points(speech.samples, _PIECE_SECONDS)
        text = join([await self._transcribe_piece(piece, speech) for piece in pieces], speech.language)
        return simplified(text) if speech.language == "zh" else text

    async def _transcribe_piece(self, samples: Samples, speech: Speech) -> str:
        # Sound with no voice in it is not sent: it would cost money and come back as invented words.
        if (voicing := await asyncio.to_thread(voicing_of, samples)) is Voicing.ABSENT:
            return ""
        wav = wav_bytes(np.pad(samples, (0, max(0, _SHORTEST_SAMPLES - len(samples)))), HEARING_RATE)
        takes_a_list = self._model.startswith("gpt-transcribe")
        hints: dict[str, Any] = (
            {"languages": [speech.language]} if takes_a_list else {"language": speech.language}
        )
        if speech.vocabulary:
            hints["prompt"] = ", ".join(speech.vocabulary)
        async with self._service.request(self._model), asyncio.timeout(self._service.stall_s):
            result = await self._service.client.audio.transcriptions.create(
                model=self._model, file=("speech.wav", wav, "audio/wav"), **hints
            )
            return believable_words(result.text, voicing)
