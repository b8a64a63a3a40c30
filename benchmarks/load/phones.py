"""A class opens the lessons on its phones, all at once."""

import asyncio
import re
from collections import Counter
from typing import Any
from urllib.parse import urlencode, urljoin

import aiohttp

from tests.support.serving import manage_after, serving

LESSON = "/lessons/the-cost/"  # its plot takes the most runs
CONNECTIONS = 6  # what a browser opens to one host
_LINKED = {
    "text/html": re.compile(r'<(?:link|script|img)\b[^>]*?\b(?:href|src)="([^"]+)"'),
    "text/javascript": re.compile(r'^(?:import|export|})[^"\n]*"(\.[^"]+\.js)";', re.MULTILINE),
}
_SLIDER = re.compile(r'<input type="range"[^>]* name="(\w+)"[^>]* value="(\d+)"')


class Phone:
    """A browser that starts with an empty cache, and obeys Cache-Control and ETag."""

    def __init__(self, session: aiohttp.ClientSession, totals: Counter[str]) -> None:
        self._session, self._totals = session, totals
        self._cache: dict[str, tuple[aiohttp.ClientResponse, str]] = {}

    async def take_the_lesson(self) -> None:
        await self.load("/lessons/", set())
        sliders = _SLIDER.findall(await self.load(LESSON, set()))
        await self.load(f"{LESSON}plot/?{urlencode([*sliders, ('broken', '')])}", set())

    async def load(self, path: str, on_this_page: set[str]) -> str:
        response, text = await self._get(path)
        pattern = _LINKED.get(response.content_type)
        linked = {urljoin(path, link) for link in pattern.findall(text)} - on_this_page if pattern else set()
        on_this_page |= linked
        await asyncio.gather(*(self.load(link, on_this_page) for link in linked))
        return text

    async def _get(self, path: str) -> tuple[aiohttp.ClientResponse, str]:
        kept = self._cache[path][0].headers.copy() if path in self._cache else dict[str, str]()
        if not re.search("max-age=[1-9]", kept.get("Cache-Control", "")):
            headers = {"If-None-Match": kept["ETag"]} if "ETag" in kept else {}
            async with self._session.get(path, headers=headers, raise_for_status=True) as response:
                body = await response.read()
            self._totals.update(requests=1, bytes=response.content_length or len(body))
            if response.status != 304:
                self._cache[path] = response, body.decode()
        return self._cache[path]


async def phones(count: int, checkout: str = "") -> dict[str, Any]:
    """The server is fresh, so whatever it does only once is counted too."""
    totals = Counter[str]()

    async def visit(origin: str) -> None:
        async with aiohttp.ClientSession(
            origin,
            connector=aiohttp.TCPConnector(limit=CONNECTIONS),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"Accept-Encoding": "gzip, deflate"},  # all that a browser offers without TLS
        ) as session:
            await Phone(session, totals).take_the_lesson()

    with serving("--lessons-only", manage=manage_after(checkout=checkout)) as server:
        before = server.cpu_seconds
        await asyncio.gather(*(visit(server.origin) for _ in range(count)))
        seconds = server.cpu_seconds - before
    return {
        "phones": count,
        "requests": totals["requests"],
        "kb_a_phone": round(totals["bytes"] / count / 1000),
        "server_cpu_s": round(seconds, 2),
    }
