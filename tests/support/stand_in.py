"""A loopback server that speaks the wire protocols of OpenAI's chat and transcription and of Edge's voices.

What it says is scripted. `chat`, `transcripts` and `speech` each hold the behaviours of the next requests;
the last one repeats.
"""

import asyncio
import io
import json
import re
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from aiohttp import web

from tests.support.loopback import on_loopback
from tests.support.serving import Server, free_port, manage_after, serving

KEY = "sk-stand-in-0123456789"
LEAD_MS, WORD_MS = 200, 250
Behaviour = Callable[[web.Request], Awaitable[web.StreamResponse]]


class StandIn:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.edge_url = f"ws://127.0.0.1:{self.port}/edge?x=1"
        self.chat = [says("Hello there.")]
        self.transcripts: list[str | Behaviour] = ["What is the capital of France?"]
        self.speech = ["ok"]  # or refuse, mute, rubbish, halfway, stall
        self.listed: list[dict[str, str]] = []  # its models
        self.transcript_delay_s = self.speech_delay_s = 0.0
        self.seen: dict[str, list[Any]] = {"chat": [], "transcripts": [], "speech": [], "models": []}
        self.keys: list[tuple[str, str | None]] = []
        self.ports: list[int] = []
        self.hung_up = threading.Event()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["StandIn"]:
        application = web.Application()
        application.router.add_get("/v1/models", self._models)
        application.router.add_post("/v1/chat/completions", self._chat)
        application.router.add_post("/v1/audio/transcriptions", self._transcribe)
        application.router.add_get("/edge", self._speak)
        async with on_loopback(application, self.port):
            yield self

    def serving(
        self, *options: str, env: Mapping[str, str | Path] = {}, **more: Any
    ) -> AbstractContextManager[Server]:
        """A `demo` process whose hosted engines call this stand-in."""
        edge = f"import edge_tts; edge_tts.communicate.WSS_URL = {self.edge_url!r}"  # it has no such setting
        return serving(*options, env={**env, "OPENAI_BASE_URL": self.url}, manage=manage_after(edge), **more)

    def _next(self, kind: str, request: web.Request, body: Any) -> Any:
        self.seen[kind].append(body)
        self.keys.append((kind, request.headers.get("Authorization")))
        self.ports.append(request.get_extra_info("peername", ("", 0))[1])
        script = getattr(self, kind, [None])
        return script.pop(0) if len(script) > 1 else script[0]

    async def _models(self, request: web.Request) -> web.Response:
        self._next("models", request, None)
        return web.json_response({"data": self.listed})

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        try:
            behaviour: Behaviour = self._next("chat", request, await request.json())
            return await behaviour(request)
        except (asyncio.CancelledError, ConnectionError):
            self.hung_up.set()
            raise

    async def _transcribe(self, request: web.Request) -> web.StreamResponse:
        form = {
            name: value.file.read() if isinstance(value, web.FileField) else value
            for name, value in (await request.post()).items()
        }
        behaviour: str | Behaviour = self._next("transcripts", request, form)
        await asyncio.sleep(self.transcript_delay_s)
        return (
            web.json_response({"text": behaviour}) if isinstance(behaviour, str) else await behaviour(request)
        )

    async def _speak(self, request: web.Request) -> web.StreamResponse:
        if self.speech == ["refuse"]:
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        _configuration, ssml = await socket.receive(), (await socket.receive()).data
        if not (text := isinstance(ssml, str) and re.search(r"<prosody[^>]*>(.*)</prosody>", ssml, re.S)):
            return socket  # the client has gone
        behaviour = self._next("speech", request, ssml)
        await asyncio.sleep(self.speech_delay_s)
        await _say(socket, re.findall(r"[A-Za-z0-9]+|[\u4e00-\u9fff]{1,2}", text[1]), behaviour)
        if behaviour != "halfway":
            try:
                await socket.receive()
            finally:
                self.hung_up.set()
        await socket.close()
        return socket


@contextmanager
def stand_in() -> Iterator[StandIn]:
    """One that listens in a thread of its own."""
    listening, loop = StandIn().listening(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield asyncio.run_coroutine_threadsafe(listening.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(listening.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _say(socket: web.WebSocketResponse, words: list[str], behaviour: str) -> None:
    for number, word in enumerate(words):
        timing = {"Offset": (LEAD_MS + number * WORD_MS) * 10_000, "Duration": WORD_MS * 10_000}
        boundary = {"Type": "WordBoundary", "Data": {**timing, "text": {"Text": word}}}
        await socket.send_str(f"Path:audio.metadata\r\n\r\n{json.dumps({'Metadata': [boundary]})}")
    mp3 = _hum(len(words) * WORD_MS)
    mp3 = {"ok": mp3, "mute": b"", "rubbish": b"<html>" * 999}.get(behaviour, mp3[: len(mp3) // 2])
    header = b"X-RequestId:0\r\nContent-Type:audio/mpeg\r\nPath:audio\r\n"
    for start in range(0, len(mp3), 500):  # not a whole number of MP3 frames
        await socket.send_bytes(len(header).to_bytes(2, "big") + header + mp3[start : start + 500])
    if behaviour not in ("halfway", "stall"):
        await socket.send_str("Path:turn.end\r\n\r\n{}")


def streams(*deltas: Any, ending: str = "stop", first_s: float = 0, each_s: float = 0) -> Behaviour:
    """`ending` is a finish reason, or "stall", "drop" (the connection) or "nothing"."""

    async def behaviour(request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(**chunk: Any) -> None:
            await response.write(
                f"data: {json.dumps({'object': 'chat.completion.chunk', **chunk})}\n\n".encode()
            )

        await asyncio.sleep(first_s)
        for delta in deltas:
            await send(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
            await asyncio.sleep(each_s)
        if ending == "stall":
            await asyncio.sleep(600)
        elif ending == "drop" and request.transport:
            request.transport.close()
        elif ending != "nothing":
            await send(choices=[{"index": 0, "delta": {}, "finish_reason": ending}])
            await send(
                choices=[], usage={"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
            )
            await response.write(b"data: [DONE]\n\n")
        return response

    return behaviour


def says(text: str, **options: Any) -> Behaviour:
    return streams(*({"content": word} for word in re.findall(r"\s*\S+", text)), **options)


def calls(name: str, arguments: str) -> Behaviour:
    pieces = [{"name": name}, *({"arguments": arguments[at : at + 7]} for at in range(0, len(arguments), 7))]
    return streams(
        *({"tool_calls": [{"index": 0, "function": piece}]} for piece in pieces), ending="tool_calls"
    )


def refuses(status: int, **headers: str) -> Behaviour:
    async def behaviour(request: web.Request) -> web.StreamResponse:
        message = f"Not for you, {request.headers.get('Authorization')}"  # real services quote the key too
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.json_response({"error": {"message": message}}, status=status, headers=named)

    return behaviour


@cache
def _hum(length_ms: int) -> bytes:
    """A tone between two silences, in Edge's format."""
    tone = 0.3 * np.sin(np.arange(24 * length_ms) * 0.06)
    samples = np.pad(tone, (24 * LEAD_MS, 24 * 800)).astype(np.float32)
    file = io.BytesIO()
    with av.open(file, "w", "mp3", options={"id3v2_version": "0", "write_xing": "0"}) as container:
        stream: Any = container.add_stream("libmp3lame", 24_000, layout="mono", bit_rate=48_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.rate = 24_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
