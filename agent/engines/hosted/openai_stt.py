"""A recogniser behind the transcription API: a request for each pause, and no interims."""

import asyncio
import math
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from agent.audio.files import wav_bytes
from agent.audio.pcm import HEARING_RATE, Samples
from agent.audio.pieces import split_at_quiet_points
from agent.engines.hallucinations import Voicing, believable_words, hinted_words, voicing_of
from agent.engines.hosted.openai_service import Service, service_for
from agent.engines.protocols import Job, Recogniser, Speech
from agent.text.words import comparable, join, simplified

_PIECE_SECONDS = 60  # of a long recording: small enough to upload and answer within the stall limit
_SHORTEST_SAMPLES = HEARING_RATE // 5  # the API refuses very short audio
_LEAST_LIKENESS = 0.35  # of the letters: "mocha" and "marker" are alike, "window" and "you" are not
_GIVE_PROBABILITIES = ("gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-mini-transcribe")
_SURE = math.log(0.5)  # a token that is likelier than all the others together


def load(model: str, *_: object) -> "OpenAIRecogniser":
    return OpenAIRecogniser(service_for("stt"), model)


class OpenAIRecogniser(Recogniser):
    context_seconds = 10  # services charge for each one again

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
        # A vocabulary turns unclear sounds into its own words, so it is used only for clear speech.
        vocabulary = speech.vocabulary if voicing is Voicing.CLEAR else ()
        text, is_sure = await self._request(wav, speech.language, vocabulary)
        if vocabulary and not is_sure and _may_be_the_hint(text, speech):
            unhinted, _ = await self._request(wav, speech.language, ())
            text = text if _sound_alike(text, unhinted, speech.last_interim) else unhinted
        return believable_words(text, voicing)

    async def _request(self, wav: bytes, language: str, vocabulary: tuple[str, ...]) -> tuple[str, bool]:
        """The transcript, and whether the server was sure of every token. Only some models tell."""
        takes_lists = self._model.startswith("gpt-transcribe")
        hints: dict[str, Any] = {"languages": [language]} if takes_lists else {"language": language}
        if vocabulary:
            hints |= {"keywords": list(vocabulary)} if takes_lists else {"prompt": ", ".join(vocabulary)}
            if self._model.startswith(_GIVE_PROBABILITIES) and "diarize" not in self._model:
                hints["include"] = ["logprobs"]
        async with self._service.request(self._model), asyncio.timeout(self._service.stall_s):
            result = await self._service.client.audio.transcriptions.create(
                model=self._model, file=("speech.wav", wav, "audio/wav"), **hints
            )
            scores = [token.logprob for token in result.logprobs or () if token.logprob is not None]
            return str(result.text), min(scores, default=-math.inf) > _SURE


def _new_words(text: str, earlier: str) -> tuple[str, ...]:
    """The words of `text` after those that it shares with the earlier stretches, or that replace them."""
    words = comparable(text)
    return words[len(comparable(earlier)) :] or words


def _may_be_the_hint(text: str, speech: Speech) -> bool:
    """A recogniser can repeat its hint for an unclear sound."""
    words = _new_words(text, speech.last_interim)
    return bool(words) and len(hinted_words(words, speech.vocabulary)) == len(words)


def _sound_alike(hinted: str, unhinted: str, earlier: str) -> bool:
    one, other = ("".join(_new_words(text, earlier)) for text in (hinted, unhinted))
    return SequenceMatcher(None, one, other).ratio() >= _LEAST_LIKENESS
