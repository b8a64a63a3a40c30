"""Clients that behave like a browser: a visitor with cookies, and watchers of a conversation."""

import asyncio
import io
import json
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import aiohttp

from agent.conversation.log import Entry
from benchmarks.caller import Call
from tests.support.serving import Server


@dataclass
class Visitor:
    session: aiohttp.ClientSession

    @property
    def cookies(self) -> dict[str, str]:
        return {cookie.key: cookie.value for cookie in self.session.cookie_jar}

    async def get(self, server: Server, path: str) -> bytes:
        async with self.session.get(server.origin + path, raise_for_status=True) as response:
            return await response.read()

    async def post(self, server: Server, path: str, form: Any = None) -> str:
        headers = {"X-CSRFToken": self.cookies["csrftoken"]}
        async with self.session.post(server.origin + path, data=form, headers=headers) as response:
            response.raise_for_status()
            return await response.text()

    async def upload(self, server: Server, path: str, field: str, content: bytes) -> str:
        """Sends a recording, and returns the path of its page."""
        (form := aiohttp.FormData()).add_field(field, io.BytesIO(content), filename=field)
        return str(json.loads(await self.post(server, path, form))["url"])

    async def status(self, server: Server) -> dict[str, float]:
        return dict(json.loads(await self.get(server, "/statusz")))

    async def watch_socket(self, server: Server) -> str:
        """The path of the socket that follows this visitor."""
        token = re.findall(r"/watch/([\w-]+)/qr", await self.post(server, "/watch/share/"))[0]
        return f"/ws/watch/{token}/"


@asynccontextmanager
async def visiting(server: Server) -> AsyncIterator[Visitor]:
    jar, connector = aiohttp.CookieJar(unsafe=True), aiohttp.TCPConnector(force_close=True)
    async with aiohttp.ClientSession(cookie_jar=jar, connector=connector) as session:
        visitor = Visitor(session)
        await visitor.get(server, "/recordings/")
        yield visitor


@dataclass
class Watcher:
    """Stores each frame with its time and parses it later, to leave the processor to the server."""

    frames: list[tuple[float, str]] = field(default_factory=list)

    def arrivals(self, calls: Sequence[Call]) -> list[tuple[float, float]] | None:
        """When each event of the calls happened and when it came. None unless all came, in order."""
        conversations: list[list[tuple[float, Entry]]] = []
        for came, text in self.frames:
            for entry in _entries(text):
                conversations += [[]] if entry["type"] == "ready" or not conversations else []
                conversations[-1].append((came, entry))
        del conversations[: -len(calls)]  # a watcher first gets the conversation that ended before it came
        if len(conversations) != len(calls):
            return None
        times = []
        for call, (ready, *seen) in zip(calls, conversations, strict=True):
            shown = [entry for entry in call.entries if entry["type"] != "error"]
            if ready[1]["seq"] != 0 or [entry for _, entry in seen[: len(shown)]] != shown:
                return None
            times += [(call.started + entry["t_ms"] / 1000, came) for came, entry in [ready, *seen]]
        return times


@lru_cache(10_000)
def _entries(frame: str) -> list[Entry]:
    return list(json.loads(frame)["entries"])


@asynccontextmanager
async def audience(server: Server, path: str, count: int) -> AsyncIterator[list[Watcher]]:
    async def listen(watcher: Watcher, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for frame in socket:
            watcher.frames.append((time.perf_counter(), frame.data))

    watchers, listening = [Watcher() for _ in range(count)], []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        for watcher in watchers:
            socket = await session.ws_connect(server.origin + path, origin=server.origin)
            listening.append(asyncio.create_task(listen(watcher, socket)))
        await asyncio.sleep(0.5)  # for the server to look the link up
        try:
            yield watchers
            await asyncio.sleep(1)  # for the last events
        finally:
            for task in listening:
                task.cancel()
