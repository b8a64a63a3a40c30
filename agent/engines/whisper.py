"""The local recogniser."""

from collections.abc import Generator
from typing import Self

import numpy as np

from agent.audio.pcm import HEARING_RATE
from agent.engines.protocols import Job, Speech, Worker
from agent.models import store, whisper_conversion
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.whisper import Whisper

DEFAULT_MODEL = "openai/whisper-base"


class WhisperRecogniser:
    gives_interims = True

    def __init__(self, model: Whisper, worker: Worker) -> None:
        self._model = model
        self._worker = worker

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> Self:
        folder = store.converted(
            source,
            whisper_conversion.RECIPE,
            whisper_conversion.CHECKPOINT_FILES,
            whisper_conversion.convert,
            on_progress,
        )
        on_progress(Progress(source, "loading"))
        recogniser = cls(Whisper(folder), worker)
        list(recogniser._steps(Speech(np.zeros(HEARING_RATE, np.float32))))
        on_progress(Progress(source, "ready"))
        return recogniser

    async def transcribe(self, speech: Speech, job: Job) -> str:
        return "".join([text async for text in self._worker.run(self._steps(speech), job)]).strip()

    def _steps(self, speech: Speech) -> Generator[str | None]:
        states = self._model.encode_briefly(speech.samples)
        yield None
        names = ("startoftranscript", speech.language, "transcribe", "notimestamps")
        prompt = [self._model.tokenizer.token_to_id(f"<|{name}|>") for name in names]
        decoded = self._model.decode(states, prompt, 12 + 8 * len(speech.samples) // HEARING_RATE)
        yield self._model.tokenizer.decode(decoded.tokens)
