"""Looks for leaks of memory, tasks and connections: after dropped connections, and in a long call."""

import asyncio
import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import aiohttp

from agent.audio.pcm import to_pcm
from agent.engines.selection import HOSTED
from benchmarks.caller import FRAME, place_call
from benchmarks.load.hosted import serving_stand_ins
from benchmarks.load.visitor import Visitor, audience, visiting
from benchmarks.manifest import Clip, joined
from tests.support.serving import Server, serving

AT_ONCE = 20
LATEST_DROP_S = 4  # a question and its answer
TURN_EVERY_S = 12
_SETTLE_S = 3


async def drops(question: Clip, count: int, at_once: int = AT_ONCE) -> dict[str, Any]:
    """The "start" figures follow a tenth as many drops, because engines load and pools fill on first use."""
    rng = random.Random(0)
    async with serving_stand_ins() as server, visiting(server) as visitor:
        watch_socket = await visitor.watch_socket(server)
        await asyncio.gather(*(place_call(server.port, question, engines) for engines in ({}, HOSTED)))
        figures = {}
        for name, many in {"start": max(count // 10, AT_ONCE), "end": count}.items():
            kinds = rng.choices(
                ["local", "hosted", "typed", "watch", "compare", "upload"], [1, 4, 1, 2, 1, 1], k=many
            )
            left = [(kind, rng.uniform(0, LATEST_DROP_S)) for kind in kinds]
            await asyncio.gather(
                *(_drop_all(left, server, visitor, watch_socket, question) for _ in range(at_once))
            )
            await asyncio.sleep(_SETTLE_S)
            figures[name] = await visitor.status(server)
        answered = (await place_call(server.port, question, {})).gap_s is not None
    return {"dropped": count, **figures, "answers_afterwards": answered}


async def _drop_all(
    left: list[tuple[str, float]], server: Server, visitor: Visitor, watch_socket: str, question: Clip
) -> None:
    while left:
        kind, after_s = left.pop()
        # Closing the session cuts its connections, without a closing handshake.
        async with aiohttp.ClientSession(server.origin, cookies=visitor.cookies) as session:
            with suppress(TimeoutError, aiohttp.ClientConnectionError):  # a full server hangs up first
                async with asyncio.timeout(after_s):
                    await _use(kind, session, server, watch_socket, to_pcm(question.samples))
                    await asyncio.sleep(after_s)


async def _use(
    kind: str, session: aiohttp.ClientSession, server: Server, watch_socket: str, pcm: bytes
) -> None:
    if kind == "upload":
        await session.post("/recordings/import/", data=pcm, headers={"Content-Length": "5000000"})
        return
    path = {"watch": watch_socket, "compare": "/ws/compare/"}.get(kind, "/ws/talk/")
    query = {"local": {}, "typed": {**HOSTED, "input": "typed"}}.get(kind, HOSTED)
    socket = await session.ws_connect(path, params=query, origin=server.origin)
    if kind == "compare":
        await socket.send_bytes(pcm)
    elif kind != "watch":
        await socket.receive()
        if kind == "typed":
            await socket.send_json({"type": "typed", "erase": 0, "text": "Hello?"})
            return
        for start in range(0, 2 * len(pcm), 2 * FRAME):
            await socket.send_bytes(pcm[start : start + 2 * FRAME].ljust(2 * FRAME, b"\0"))
            await asyncio.sleep(0.02)


async def long_conversation(clips: Sequence[Clip], minutes: int) -> dict[str, Any]:
    """With the configured engines, and a watcher."""
    speech = joined([clips[turn % len(clips)] for turn in range(60 * minutes // TURN_EVERY_S)], TURN_EVERY_S)
    with serving() as server:
        await place_call(server.port, clips[-1], {})
        async with visiting(server) as talker, audience(server, await talker.watch_socket(server), 1):
            call = asyncio.create_task(place_call(server.port, speech, {}, cookies=talker.cookies))
            memory = {}
            for sixth in range(7):
                memory[f"minute {sixth * minutes / 6:.3g}"] = (await talker.status(server))["memory_mb"]
                await asyncio.wait([call], timeout=10 * minutes)
            replies = len((await call).first_sounds)
    return {"minutes": minutes, "replies": replies, "memory_mb": memory}
