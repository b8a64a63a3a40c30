"""A voice behind the speech API, /v1/audio/speech. Its audio plays while the rest is being made."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, aclosing
from typing import Any

import openai

from agent.audio.pcm import Samples
from agent.audio.streams import NotAudio, decode_stream
from agent.audio.trimming import Trimmer
from agent.engines.hosted.openai_service import Service, service_for
from agent.engines.hosted.stalls import without_stalls
from agent.engines.protocols import Job, Sound
from agent.environment import environment
from agent.errors import AgentError
from agent.text.words import has_words


def load(voice: str, *_: object) -> "OpenAIVoice":
    chosen = environment()
    models = {"en": chosen.tts_model}
    if chosen.openai_voice_zh in ("", voice):  # otherwise the pool loads that voice for Chinese
        models["zh"] = chosen.tts_model_zh or chosen.tts_model
    return OpenAIVoice(service_for("tts"), voice, models, chosen.tts_extra_body)


class OpenAIVoice:
    def __init__(self, service: Service, voice: str, models: dict[str, str], extra: dict[str, Any]) -> None:
        """`models` has one for each language that it speaks."""
        self.languages = frozenset(models)
        self._service = service
        self._voice = voice
        self._models = models
        self._extra = extra

    async def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        if not has_words(text):
            return
        host, trimmer = self._service.host, Trimmer()
        model = self._models.get(language, self._models["en"])
        try:
            async with self._service.request(model), aclosing(self._audio(text, model)) as pieces:
                async for piece in pieces:
                    self._service.silence.end()
                    if len(samples := trimmer.add(piece)):
                        yield Sound(samples)
        except NotAudio:
            raise AgentError(
                "%(host)s sent audio that cannot be decoded. Have it send WAV or MP3.", host=host
            ) from None
        if not trimmer.started:
            raise AgentError(
                "%(host)s gave no audio. Check that %(voice)s speaks this language.",
                host=host,
                voice=self._voice,
            )
        yield Sound(trimmer.pause_after(text))

    async def _audio(self, text: str, model: str) -> AsyncGenerator[Samples]:
        # WAV states its sample rate. Raw PCM does not, and it is 24 kHz only on some servers.
        request = self._service.client.audio.speech.with_streaming_response.create(
            model=model, voice=self._voice, input=text, response_format="wav", extra_body=self._extra
        )
        async with AsyncExitStack() as stack:  # leaving it closes the stream, which stops the server
            try:
                async with asyncio.timeout(self._service.stall_s):
                    response = await stack.enter_async_context(request)
                pieces = without_stalls(response.iter_bytes(), self._service.stall_s)
                async for samples in decode_stream(pieces, response.headers.get("content-type", "")):
                    yield samples
            except NotAudio as error:
                if not error.text:
                    raise
                # The text is an error, although its status was 200.
                raise openai.APIStatusError("", response=response.http_response, body=error.text) from None
