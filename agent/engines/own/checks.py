"""Wraps the user's engine. A mistake in it gives one clear line, and never reaches the conversation."""

import asyncio
import inspect
import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Iterator
from contextlib import aclosing, contextmanager, nullcontext
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import soxr

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.audio.trimming import Trimmer
from agent.engines.hosted.meter import count_request
from agent.engines.own.failures import FAILURES, cause_of
from agent.engines.protocols import Chat, Job, Sound, Speech, TurnSoFar
from agent.errors import AgentError
from agent.text.chat import ToolCall
from agent.text.words import has_words

_LOUDEST = 2  # models overshoot a little. More than this is another scale, such as 16-bit
_ATTRIBUTES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "languages": (lambda value: isinstance(value, Collection), '{"en", "zh"}'),
    "sends_to": (lambda value: isinstance(value, str), '"api.example.com"'),
    "gives_interims": (lambda value: isinstance(value, bool), "True"),
    "repairs": (lambda value: isinstance(value, bool), "True"),
    "is_free": (lambda value: isinstance(value, bool), "True"),
    "context_seconds": (lambda value: isinstance(value, Real) and not value < 0, "10"),
    "most_log_odds": (lambda value: isinstance(value, Real), "2.5"),
    "sample_rate": (lambda value: isinstance(value, Real) and 4000 <= float(value) <= 384_000, "22050"),
}
logger = logging.getLogger(__name__)


class _Checked:
    method: ClassVar[str]
    parameters: ClassVar[tuple[str, ...]]
    yields: ClassVar[bool] = False
    sends_to = ""

    def __init__(self, engine: Any, title: str) -> None:
        self._engine, self._title = engine, title
        self._check_method(self.method, self.parameters, yields=self.yields)
        for name, (is_valid, example) in _ATTRIBUTES.items():
            if (value := getattr(engine, name, None)) is not None:
                if not is_valid(value):
                    raise AgentError("its %(name)s must be like %(example)s.", name=name, example=example)
                setattr(self, name, value)

    def _check_method(self, name: str, parameters: tuple[str, ...], *, yields: bool = False) -> None:
        form = "async def {}(self, {})".format(name, ", ".join(parameters))
        method: Any = getattr(self._engine, name, None)
        only_the_protocols = name == self.method and getattr(method, "__module__", "") == Job.__module__
        if not callable(method) or only_the_protocols:
            raise AgentError("it has no method `%(form)s`.", form=form)
        inner = inspect.unwrap(method)
        # A plain function may return an async generator, as `worker.run` gives.
        if yields and (inspect.iscoroutinefunction(inner) or inspect.isgeneratorfunction(inner)):
            raise AgentError("its %(name)s must be `%(form)s`, and use yield.", name=name, form=form)
        if not yields and not any(map(inspect.iscoroutinefunction, (method, inner))):
            raise AgentError("its %(name)s must be `%(form)s`, and use return.", name=name, form=form)
        try:
            inspect.signature(method).bind(*parameters)
        except TypeError:
            raise AgentError(
                "its %(name)s has the wrong parameters. Write `%(form)s`.", name=name, form=form
            ) from None

    @contextmanager
    def _explaining(self, name: str) -> Iterator[None]:
        if self.sends_to and name == self.method:
            count_request()
        try:
            yield
        except AgentError:
            raise
        except FAILURES as error:
            raise AgentError(
                "%(title)s failed in %(name)s: %(cause)s", title=self._title, name=name, cause=cause_of(error)
            ) from error

    async def _result(self, name: str, *arguments: Any) -> Any:
        with self._explaining(name):
            return await getattr(self._engine, name)(*arguments)

    async def _items(self, *arguments: Any) -> AsyncGenerator[Any]:
        with self._explaining(self.method):
            items = getattr(self._engine, self.method)(*arguments)
            if not isinstance(items, AsyncIterator):
                raise AgentError(
                    "In %(title)s, %(method)s must be an `async def` that uses yield.",
                    title=self._title,
                    method=self.method,
                )
            async with aclosing(items) if isinstance(items, AsyncGenerator) else nullcontext():
                async for item in items:
                    yield item
                    await asyncio.sleep(0)  # so that it can be cancelled, even if it never waits

    def _wrong(self, value: object, expected: str) -> AgentError:
        given = repr(value) if isinstance(value, Real) or value is None else type(value).__name__
        return AgentError(
            "In %(title)s, %(method)s gave %(given)s instead of %(expected)s.",
            title=self._title,
            method=self.method,
            given=given,
            expected=expected,
        )


class CheckedRecogniser(_Checked):
    method, parameters = "transcribe", ("speech", "job")

    def __init__(self, engine: Any, title: str) -> None:
        super().__init__(engine, title)
        if inspect.iscoroutinefunction(getattr(engine, "prepare", None)):
            raise AgentError("a recogniser's prepare must be a plain `def prepare(self)`.")

    def prepare(self) -> None:
        try:
            if hasattr(self._engine, "prepare"):
                self._engine.prepare()
        except FAILURES as error:  # the speech must still be heard
            logger.error("%s failed in prepare: %s", self._title, cause_of(error))

    async def transcribe(self, speech: Speech, job: Job) -> str:
        if not isinstance(text := await self._result(self.method, speech, job), str):
            raise self._wrong(text, "str")
        return text.strip()


class CheckedModel(_Checked):
    method, parameters, yields = "generate", ("chat", "job"), True
    _OPTIONAL = (
        ("prepare", "chat job"),
        ("end_probability", "chat job"),
        ("likely_ending", "chat least job"),
    )

    def __init__(self, engine: Any, title: str) -> None:
        super().__init__(engine, title)
        for name, parameters in self._OPTIONAL:
            if hasattr(engine, name):
                self._check_method(name, tuple(parameters.split()))
                setattr(self, name, partial(self._result, name))

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        async with aclosing(self._items(chat, job)) as pieces:
            async for piece in pieces:
                if not isinstance(piece, str | ToolCall):
                    raise self._wrong(piece, "str | ToolCall")
                if isinstance(piece, ToolCall) and not _can_be_logged(piece):
                    raise AgentError(
                        "In %(title)s, a ToolCall needs a name and a dict of JSON values.", title=self._title
                    )
                if piece:
                    yield piece


def _can_be_logged(call: ToolCall) -> bool:
    try:
        json.dumps(call.arguments, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return isinstance(call.name, str) and isinstance(call.arguments, dict)


class CheckedVoice(_Checked):
    method, parameters, yields = "speak", ("text", "language", "job"), True
    sample_rate = SPEAKING_RATE

    async def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        """Without the silence before it, which must not count as the reply."""
        trimmer = Trimmer()
        ends: list[tuple[int, float]] = []

        def timed(samples: Samples) -> Sound:
            shifted = tuple((characters, ms - trimmer.skipped_ms) for characters, ms in ends)
            ends.clear()
            return Sound(samples, shifted)

        async with aclosing(self._resampled(text, language, job)) as sounds:
            async for sound in sounds:
                ends += sound.word_ends
                if len(samples := trimmer.add(sound.samples)):
                    yield timed(samples)
        if trimmer.started:
            yield timed(trimmer.held)
        elif has_words(text):
            raise AgentError("In %(title)s, speak gave no audio, or only silence.", title=self._title)

    async def _resampled(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        stream = soxr.ResampleStream(self.sample_rate, SPEAKING_RATE, 1)
        resample = np.asarray if self.sample_rate == SPEAKING_RATE else stream.resample_chunk
        async with aclosing(self._items(text, language, job)) as sounds:
            async for sound in sounds:
                yield Sound(resample(self._samples_of(sound)), self._word_ends_of(sound))
        yield Sound(stream.resample_chunk(np.zeros(0, np.float32), last=True))

    def _samples_of(self, sound: object) -> Samples:
        if not isinstance(sound, Sound):
            raise self._wrong(sound, "Sound")
        try:
            samples = np.asarray(sound.samples)
        except FAILURES:
            raise self._wrong(sound.samples, "numpy.ndarray") from None
        if samples.ndim != 1 or samples.dtype.kind != "f":
            given = str(samples.dtype) + str(samples.shape) if samples.ndim else type(sound.samples).__name__
            raise AgentError(
                "In %(title)s, samples must be one row of floats, not %(given)s.",
                title=self._title,
                given=given,
            )
        if not (peak := np.abs(samples).max(initial=0)) <= _LOUDEST:
            raise AgentError(
                "In %(title)s, samples must be from -1 to 1, but one is %(peak)s.",
                title=self._title,
                peak=f"{peak:g}",
            )
        return np.asarray(samples.clip(-1, 1), np.float32)

    def _word_ends_of(self, sound: Sound) -> tuple[tuple[int, float], ...]:
        try:
            return tuple((int(characters), float(ms)) for characters, ms in sound.word_ends)
        except (TypeError, ValueError):
            raise AgentError(
                "In %(title)s, word_ends must be pairs of characters and ms.", title=self._title
            ) from None


class CheckedDetector(_Checked):
    method, parameters = "estimate_end", ("turn", "job")

    async def estimate_end(self, turn: TurnSoFar, job: Job) -> float | None:
        answer = await self._result(self.method, turn, job)
        if answer is not None and not (isinstance(answer, Real | np.bool_) and 0 <= float(answer) <= 1):
            raise self._wrong(answer, "0…1 | None")
        return None if answer is None else float(answer)


CHECKS: dict[str, type[_Checked]] = {
    "stt": CheckedRecogniser,
    "llm": CheckedModel,
    "tts": CheckedVoice,
    "end detector": CheckedDetector,
}
