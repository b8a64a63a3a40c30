"""The local recogniser: Whisper, with the last interim as its guess at the next transcript."""

from collections.abc import Generator
from typing import Self

import numpy as np
from onnxruntime import RunOptions

from agent.audio.pcm import HEARING_RATE, Samples
from agent.audio.pieces import split_at_quiet_points
from agent.engines.hallucinations import (
    Voicing,
    believable_tokens,
    believable_words,
    hinted_words,
    is_confident,
    is_supported,
    quotes,
    voicing_of,
)
from agent.engines.protocols import CLOSING, Job, Priority, Recogniser, Speech, Worker
from agent.models import store
from agent.models.onnx.sessions import cancellable_run
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES, RECIPE, convert
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.speech.whisper import WINDOW_SECONDS, Decoded, Encoded, Whisper
from agent.text.words import comparable, has_words, simplified

_PIECE_SECONDS = 15  # of a long recording: given several sentences at once, Whisper skips some
_MAX_TOKENS_PER_SECOND = 12  # more than the fastest Mandarin needs, so only a loop reaches it
# Whisper continues in the script of its prompt, here Simplified Chinese.
_OPENINGS = {"zh": "以下是普通话的句子。"}
_WRITTEN_WITHOUT_SPACES = ("zh", "ja")


class WhisperRecogniser(Recogniser):
    gives_interims = True
    context_seconds = 8  # each one makes the encoder, and so the final transcript, slower
    max_uncut_seconds = 26

    def __init__(self, model: Whisper, worker: Worker) -> None:
        self._model = model
        self._worker = worker

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> Self:
        """`source` is a hub name or a checkpoint's folder. Blocks until the model is warm."""
        folder = store.converted(source, RECIPE, CHECKPOINT_FILES, convert, on_progress)
        on_progress(Progress(source, "loading"))
        model = Whisper(folder)
        silence = np.zeros(HEARING_RATE, np.float32)
        voicing_of(silence)
        list(model.decode(model.encode_briefly(silence), model.prompt("en"), max_tokens=2))
        on_progress(Progress(source, "ready"))
        return cls(model, worker)

    async def transcribe(self, speech: Speech, job: Job) -> str:
        with cancellable_run() as run:
            pieces = [text async for text in self._worker.run(self._steps(speech, job, run), job) if text]
        text = _space_in(speech.language).join(pieces)
        return simplified(text) if speech.language == "zh" else text

    def _steps(self, speech: Speech, job: Job, run: RunOptions) -> Generator[str | None]:
        """Yields the text of each piece, and None between passes."""
        guess = self._model.tokens_of(
            speech.last_interim and _space_in(speech.language) + speech.last_interim
        )
        fits = len(speech.samples) <= self.max_uncut_seconds * HEARING_RATE
        for samples in [speech.samples] if fits else split_at_quiet_points(speech.samples, _PIECE_SECONDS):
            text, closing = yield from self._transcribe_piece(samples, speech, guess, job, run)
            # In Chinese, Whisper often writes no marks at all.
            speech.notes[CLOSING] = closing if speech.language == "en" else None
            yield text
            guess = []

    def _transcribe_piece(
        self, samples: Samples, speech: Speech, guess: list[int], job: Job, run: RunOptions
    ) -> Generator[None, None, tuple[str, float | None]]:
        opening = _OPENINGS.get(speech.language, "")
        plain = self._model.prompt(speech.language, opening)
        biased = self._model.prompt(speech.language, opening + _listed(speech.vocabulary))
        if (voicing := voicing_of(samples)) is Voicing.ABSENT:
            return "", None
        is_clear = voicing is Voicing.CLEAR
        audio = self._model.encode_briefly(samples, run)
        max_tokens = round(_MAX_TOKENS_PER_SECOND * (len(samples) / HEARING_RATE + 1))

        # A vocabulary turns unclear sounds into its own words, so it is used only for clear speech.
        if biased != plain and is_clear:
            decoded = yield from self._model.decode(audio, biased, max_tokens, guess)
            if is_confident(decoded) and (words := self._words(decoded, voicing, opening)):
                if (yield from self._is_supported(audio, plain, decoded.tokens, speech.vocabulary)):
                    return words, decoded.closing
                voicing = Voicing.MUFFLED  # only an unclear sound brings the hint back
            guess = decoded.tokens
        decoded = yield from self._model.decode(audio, plain, max_tokens, guess)
        words = self._words(decoded, voicing, opening)
        is_likely = words and believable_tokens(decoded, Voicing.MUFFLED)
        if is_likely or not is_clear or job.priority is Priority.INTERIM:
            return words, decoded.closing

        # The short window and the prompt can each make Whisper ignore a clear voice. So try without them.
        yield
        audio, bare = self._model.encode(samples, WINDOW_SECONDS, run), self._model.prompt(speech.language)
        decoded = yield from self._model.decode(audio, bare, max_tokens, decoded.tokens)
        return self._words(decoded, voicing) or words, decoded.closing

    def _words(self, decoded: Decoded, voicing: Voicing, opening: str = "") -> str:
        text = self._model.text_of(believable_tokens(decoded, voicing))
        return "" if quotes(text, opening) else believable_words(text, voicing)

    def _is_supported(
        self, audio: Encoded, plain: list[int], tokens: list[int], vocabulary: tuple[str, ...]
    ) -> Generator[None, None, bool]:
        if not hinted_words(comparable(self._model.text_of(tokens)), vocabulary):
            return True
        yield
        shortfalls = zip(tokens, self._model.shortfalls(audio, plain, tokens), strict=True)
        # The hint is a list, so it adds commas. They say nothing about the sound.
        return is_supported([nats for token, nats in shortfalls if has_words(self._model.text_of([token]))])


load = WhisperRecogniser.load


def _listed(vocabulary: tuple[str, ...]) -> str:
    return f"{', '.join(vocabulary)}." if vocabulary else ""


def _space_in(language: str) -> str:
    return "" if language in _WRITTEN_WITHOUT_SPACES else " "
