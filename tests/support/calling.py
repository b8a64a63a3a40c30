"""Clients of the talk socket and the watch socket."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import httpx2
from websockets.asyncio.client import connect

from agent.audio.files import read_audio
from agent.audio.pcm import to_pcm
from tests.support.serving import ROOT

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


class Presenter:
    def __init__(self, server):
        self.server = server
        self.browser = httpx2.Client(base_url=server, trust_env=False, timeout=60)
        self.browser.get("/")

    def post(self, path, **options):
        return self.browser.post(path, headers={"X-CSRFToken": self.browser.cookies["csrftoken"]}, **options)

    def share(self):
        return re.search(r'href="http://[^/]+(/watch/[^"]+)"', self.post("/watch/share/").text)[1]

    def typing(self):
        cookie = {"Cookie": f"specdemo_visitor={self.browser.cookies['specdemo_visitor']}"}
        return calling(self.server, "input=typed&mode=off&wait_ms=10000", additional_headers=cookie)


@asynccontextmanager
async def watching(server, path, **options):
    url = f"{server.replace('http', 'ws')}/ws{path}"
    async with connect(url, origin=server, proxy=None, max_size=None, max_queue=None, **options) as socket:
        yield socket


async def entries_until(socket, fields):
    """A watcher's, up to the frame with an entry that has these fields."""
    entries = []
    async with asyncio.timeout(60):
        while not any(fields.items() <= entry.items() for entry in entries):
            entries += json.loads(await socket.recv())["entries"]
    return entries
