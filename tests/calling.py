"""A client of the talk socket."""

import asyncio
import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from agent.audio.files import read_audio
from agent.audio.pcm import to_pcm
from tests.serving import ROOT

QUESTION = ROOT / "static" / "samples" / "question.wav"


class Call:
    def __init__(self, socket):
        self.socket, self.frames = socket, []

    def of(self, kind):
        return [frame for frame in self.frames if isinstance(frame, dict) and frame["type"] == kind]

    async def control(self, **control):
        await self.socket.send(json.dumps(control))

    async def say(self, samples=None):
        pcm = to_pcm(read_audio(QUESTION) if samples is None else samples)
        for start in range(0, len(pcm), 1234):  # any even length will do
            await self.socket.send(pcm[start : start + 1234])
            await asyncio.sleep(1234 / 32_000)
        await self.control(type="microphone_off")

    async def until(self, kind):
        async with asyncio.timeout(90):
            while True:
                frame = await self.socket.recv()
                self.frames.append(frame if isinstance(frame, bytes) else json.loads(frame))
                if isinstance(frame, str) and self.frames[-1]["type"] == kind:
                    return self.frames[-1]


@asynccontextmanager
async def calling(server, query="", **options):
    url = f"{server.replace('http', 'ws')}/ws/talk/?{query}"
    async with connect(url, **{"origin": server, "proxy": None, "max_queue": None} | options) as socket:
        yield Call(socket)
