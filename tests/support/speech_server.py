"""A loopback server that speaks /v1/audio/speech, in each of the ways that real servers do."""

import asyncio
import io
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from aiohttp import web

from agent.audio.pcm import Samples
from tests.support.loopback import on_loopback
from tests.support.serving import free_port

LEAD_S, TONE_S, PITCH_HZ, LOUDNESS = 0.3, 1.0, 440, 0.3


@dataclass
class Answer:
    body: bytes
    content_type: str = "audio/wav"
    status: int = 200
    piece: int = 999  # odd, so that pieces end in mid-sample
    halfway: str = ""  # "hold" until `SpeechServer.go_on` is set, or "drop" the connection


class SpeechServer:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.answer = Answer(encoded(tone(24_000), 24_000, "wav", "pcm_s16le"))
        self.requests: list[dict[str, Any]] = []
        self.keys: list[str | None] = []
        self.go_on, self.hung_up = asyncio.Event(), asyncio.Event()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator["SpeechServer"]:
        application = web.Application()
        application.router.add_post("/v1/audio/speech", self._speak)
        async with on_loopback(application, self.port):
            yield self

    async def _speak(self, request: web.Request) -> web.StreamResponse:
        self.requests.append(await request.json())
        self.keys.append(request.headers.get("Authorization"))
        answer = self.answer
        response = web.StreamResponse(status=answer.status, headers={"Content-Type": answer.content_type})
        await response.prepare(request)
        try:
            for start in range(0, len(answer.body), answer.piece):
                if answer.halfway == "hold" and start > len(answer.body) / 2:
                    await self.go_on.wait()
                elif answer.halfway == "drop" and start > len(answer.body) / 2 and request.transport:
                    request.transport.close()
                await response.write(answer.body[start : start + answer.piece])
                await asyncio.sleep(0)
        except (asyncio.CancelledError, ConnectionError):
            self.hung_up.set()
        return response


def tone(rate: int) -> Samples:
    """Between two silences."""
    wave = LOUDNESS * np.sin(2 * np.pi * PITCH_HZ * np.arange(round(TONE_S * rate)) / rate)
    return np.pad(wave, round(LEAD_S * rate)).astype(np.float32)


def encoded(samples: Samples, rate: int, container: str, codec: str, layout: str = "mono") -> bytes:
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream: Any = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.tile(samples, (stream.channels, 1)), "fltp", layout)
        frame.rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def with_length(wav: bytes, length: int) -> bytes:
    """A header that was written before the length was known."""
    at = wav.index(b"data") + 4
    return wav[:4] + struct.pack("<I", length) + wav[8:at] + struct.pack("<I", length) + wav[at + 4 :]
