"""Opens streamed requests, and closes each when its reader leaves, unless the model may be loading.

Ollama loads a model for the first request, and gives up if that request is closed, as a discarded draft's is.
So the first request after a quiet time stays open until its first chunk.
"""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from openai import AsyncStream
from openai.types.chat import ChatCompletionChunk

from agent.engines.hosted.chat.messages import Json
from agent.engines.hosted.openai_service import Service
from agent.engines.hosted.stalls import without_stalls
from agent.errors import AgentError

STAYS_LOADED_S = 60  # at least. Ollama's default is five minutes
LONGEST_LOAD_S = 300  # as in Ollama
LONGEST_WAIT_S = 18  # for one request. The machine gives up on any model after 20 s
LOADING_STALLS = 4  # how many times longer than a stall a request waits for a load
MOST_CHUNKS = 20_000  # a server that ignores the limit on tokens could think for ever
Opener = Callable[[], Awaitable[AsyncStream[ChatCompletionChunk]]]


class Stream:
    """A task of its own reads the chunks, so that the request can outlive its reader."""

    def __init__(self, opener: Opener, service: Service) -> None:
        self.opened = asyncio.Event()  # the headers have come, or a failure has
        self.answered_at: float | None = None
        self.is_wanted, self.has_ended = True, False
        self._chunks: asyncio.Queue[Json | Exception | None] = asyncio.Queue()
        self.task = asyncio.create_task(self._read(opener, service))

    async def next(self, until: float | None = None) -> Json | None:
        """None at the end, or if no chunk comes before the monotonic time `until`."""
        try:
            async with asyncio.timeout(until and until - time.monotonic()):
                chunk = await self._chunks.get()
        except TimeoutError:
            return None
        if isinstance(chunk, Exception):
            raise chunk
        self.has_ended = chunk is None
        return chunk

    async def _read(self, opener: Opener, service: Service) -> None:
        try:
            async with asyncio.timeout(LONGEST_LOAD_S):
                stream = await opener()
            self.opened.set()
            async with stream:  # only leaving this block stops the server generating, and billing
                count = itertools.count()
                async for chunk in without_stalls(stream, service.stall_s):
                    self.answered_at = time.monotonic()
                    service.silence.end()
                    if not self.is_wanted or next(count) == MOST_CHUNKS:
                        break
                    self._chunks.put_nowait(chunk.to_dict(warnings=False))
            self._chunks.put_nowait(None)
        except Exception as error:
            self._chunks.put_nowait(error)
            self.opened.set()


class Streams:
    def __init__(self, service: Service, model: str) -> None:
        self._service, self._model = service, model
        self._loaded_until = float("inf") if service.is_openai else 0.0
        self._first: Stream | None = None  # the request that may have started a load

    async def wait_for_load(self) -> bool:
        """Whether there was one to wait for, and it ended well."""
        if not (first := self._first) or first.task.done():
            return False
        await asyncio.wait([first.task])
        return first.answered_at is not None

    @asynccontextmanager
    async def open(self, opener: Opener) -> AsyncIterator[Stream]:
        self._note_answer(self._first)
        may_load = time.monotonic() > self._loaded_until
        stream = Stream(opener, self._service)
        if may_load and (not self._first or self._first.task.done()):
            self._first = stream
        try:
            await self._wait_for_headers(stream, may_load)
            yield stream
        finally:
            stream.is_wanted = False
            self._note_answer(stream)
            if stream is not self._first or stream.answered_at is not None:
                stream.task.cancel()
                await asyncio.wait([stream.task])

    def _note_answer(self, stream: Stream | None) -> None:
        if stream and stream.answered_at is not None:
            self._loaded_until = max(self._loaded_until, stream.answered_at + STAYS_LOADED_S)

    async def _wait_for_headers(self, stream: Stream, may_load: bool) -> None:
        stall_s = self._service.stall_s
        wait_s = min(LOADING_STALLS * stall_s, LONGEST_WAIT_S) if may_load else stall_s
        try:
            async with asyncio.timeout(wait_s):
                await stream.opened.wait()
        except TimeoutError:
            if not may_load:
                raise
            host, silent_s = self._service.host, self._service.silence.extend(wait_s)
            raise AgentError(
                "%(host)s sent nothing for %(seconds)s s. It may still be loading %(model)s.",
                host=host,
                seconds=f"{silent_s:g}",
                model=self._model,
            ) from None
