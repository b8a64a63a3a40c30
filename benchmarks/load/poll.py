"""A class votes all at once, while its phones reload and lose their connections. Then it follows a slide."""

import asyncio
import re
import socket
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from random import Random
from typing import Any

import aiohttp

from benchmarks.load.phones import CONNECTIONS, Phone
from benchmarks.load.visitor import visiting
from tests.support.serving import Server, serving

LESSON, CHOICES = "the-cost", 3  # its plot takes the most runs
MOVED = "wait_ms=450"
PASSCODE = "open sesame"  # a server that phones can reach always has one
PATIENCE_S = 60
Frame = dict[str, Any]


class Line:
    """A socket that is always read, as a browser's is. The server drops one that answers no ping."""

    def __init__(self, connection: aiohttp.ClientWebSocketResponse) -> None:
        self.socket = connection
        self._polls: asyncio.Queue[Frame] = asyncio.Queue()
        self._reading = asyncio.create_task(self._read())

    async def poll_where(self, holds: Callable[[Frame], object]) -> Frame:
        async with asyncio.timeout(PATIENCE_S):
            while not holds(poll := await self._polls.get()):
                pass
        return poll

    async def _read(self) -> None:
        async for frame in self.socket:
            if frame.type == aiohttp.WSMsgType.TEXT and (poll := frame.json().get("poll")):
                self._polls.put_nowait(poll)


class Student:
    """A phone with its own cookies and cache. It does what the watch page's scripts do."""

    def __init__(self, session: aiohttp.ClientSession, server: Server, page: str, choice: int) -> None:
        self.choice = choice
        self.forgot = False  # its vote, in a reload
        self._session, self._origin, self._page = session, server.origin, page
        self._browser = Phone(session, Counter())

    async def open_page(self) -> Frame:
        await self._browser.load(self._page, set())
        self._watching = Line(await self._session.ws_connect(f"/ws{self._page}", origin=self._origin))
        poll = await self._connect()
        await self._browser.load(f"/lessons/{LESSON}/ballot/", set())
        return poll

    async def change_its_mind(self) -> None:
        await self._vote((self.choice + 1) % CHOICES)
        await self._vote(self.choice)

    async def vote_and_reload(self) -> None:
        """Votes again afterwards, which must not count twice."""
        await self._vote(self.choice)
        await asyncio.gather(self._line.socket.close(), self._watching.socket.close())
        self.forgot = (await self.open_page())["mine"] != self.choice
        await self._send(self.choice)

    async def vote_and_lose_the_connection(self) -> None:
        """It cannot know whether the vote arrived, so it sends it again."""
        await self._send(self.choice)
        self._line.socket.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        await self._line.socket.close()
        if (await self._connect())["mine"] == self.choice:
            await self._send(self.choice)
        else:
            await self._vote(self.choice)

    async def revealed(self) -> Frame:
        return await self._line.poll_where(lambda poll: poll["counts"])

    async def follow_to_the_result(self) -> None:
        await self._line.poll_where(lambda poll: poll["right"] is not None)
        await self._browser.load(f"/lessons/{LESSON}/?embed=1", set())
        for part in ("run", "plot"):
            await self._browser.load(f"/lessons/{LESSON}/{part}/?{MOVED}", set())

    async def _connect(self) -> Frame:
        path = self._page.replace("/watch/", "/ws/poll/")
        self._line = Line(await self._session.ws_connect(path, origin=self._origin))
        poll = await self._line.poll_where(bool)
        self._key = poll["key"]
        return poll

    async def _send(self, choice: int) -> None:
        await self._line.socket.send_json({"type": "vote", "poll": self._key, "choice": choice})

    async def _vote(self, choice: int) -> None:
        await self._send(choice)
        await self._line.poll_where(lambda poll: poll["mine"] == choice)


async def poll(count: int) -> dict[str, Any]:
    with serving("--lessons-only", env={"SPECDEMO_PASSCODE": PASSCODE}) as server:
        return await class_on([server], count)


async def class_on(servers: Sequence[Server], count: int) -> dict[str, Any]:
    """The teacher is on the first server, and the phones are spread over all of them."""
    rng, home = Random(0), servers[0]
    show = {"type": "show", "lesson": LESSON, "at_ms": 0, "choices": CHOICES, "right": 0}
    async with AsyncExitStack() as stack:
        teacher = await stack.enter_async_context(visiting(home))
        await teacher.post(home, f"/passcode/?next=/lessons/{LESSON}/", {"passcode": PASSCODE})
        page = re.findall(r"(/watch/[\w-]+/)qr", await teacher.post(home, "/poll/start/"))[0]
        desk = Line(await teacher.session.ws_connect(f"{home.origin}/ws/poll/", origin=home.origin))
        await desk.socket.send_json(show | {"query": ""})
        students = []
        for number in range(count):
            server = servers[number % len(servers)]
            session = await stack.enter_async_context(_phones_session(server))
            students.append(Student(session, server, page, rng.randrange(CHOICES)))

        started = time.perf_counter()
        await asyncio.gather(*(student.open_page() for student in students))
        joined = time.perf_counter()
        ways = (Student.change_its_mind, Student.vote_and_reload, Student.vote_and_lose_the_connection)
        await asyncio.gather(*(ways[number % len(ways)](each) for number, each in enumerate(students)))
        key = (await desk.poll_where(lambda poll: poll["voted"] >= count))["key"]
        voted = time.perf_counter()
        await desk.socket.send_json({"type": "reveal", "poll": key})
        counts = (await desk.poll_where(lambda poll: poll["counts"]))["counts"]
        seen = await asyncio.gather(*(student.revealed() for student in students))
        revealed = time.perf_counter()
        await desk.socket.send_json(show | {"query": f"slide=result&{MOVED}"})
        await asyncio.gather(*(student.follow_to_the_result() for student in students))
        followed = time.perf_counter()

    cast = Counter(student.choice for student in students)
    return {
        "phones": count,
        "reloaded": len(students[1::3]),
        "reconnected": len(students[2::3]),
        "cast": [cast[choice] for choice in range(CHOICES)],
        "counted": counts,
        "saw_own_vote_and_the_counts": sum(
            (poll["mine"], poll["counts"], student.forgot) == (student.choice, counts, False)
            for student, poll in zip(students, seen, strict=True)
        ),
        "joining_s": round(joined - started, 2),
        "voting_s": round(voted - joined, 2),
        "revealing_s": round(revealed - voted, 2),
        "following_s": round(followed - revealed, 2),
    }


def _phones_session(server: Server) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        server.origin,
        connector=aiohttp.TCPConnector(limit=CONNECTIONS + 2),  # its two sockets count too
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        headers={"Accept-Encoding": "gzip, deflate"},
    )
