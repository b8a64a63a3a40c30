"""What one visitor's heavy work does to the gap of another, who is talking."""

import asyncio
import itertools
import random
import statistics
from collections import Counter
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from typing import Any, NoReturn

import aiohttp

from agent import parse_scenario, simulate
from agent.errors import AgentError
from agent.live.typist import LONGEST_TURN
from agent.recordings.file import RecordingFile, to_json, write_recording
from benchmarks.caller import Call, place_call
from benchmarks.load.crowds import QUERY
from benchmarks.load.visitor import visiting
from benchmarks.manifest import Clip
from tests.support.serving import Server, manage_after, serving

RECORDING_BYTES = 39_000_000
Neighbour = Callable[[Server, Counter[str]], Coroutine[Any, Any, NoReturn]]  # counts its finished rounds
_LEVELS = {"source": "user", "step_ms": 20, "levels": [12, 34, 56, 78] * 10}
WORDS = "the river town market winter garden letter we they walked found before after old small and to of"


async def beside(neighbour: Neighbour, question: Clip, calls: int, checkout: str = "") -> dict[str, Any]:
    """The talker has the configured engines, and asks its question alone and then beside the neighbour."""
    rng, done = random.Random(0), Counter[str]()
    with serving(manage=manage_after(checkout=checkout), env={"SPECDEMO_MAX_BROWSER_MB": "10000"}) as server:

        async def ask() -> list[Call]:
            return [await place_call(server.port, question, QUERY, rng.random()) for _ in range(calls)]

        await place_call(server.port, question, QUERY)  # not counted: it warms the engines up
        quiet = await ask()
        async with asyncio.TaskGroup() as group:
            working = group.create_task(neighbour(server, done))
            busy = await ask()
            while not done["rounds"]:
                busy.append(await place_call(server.port, question, QUERY, rng.random()))
            working.cancel()
    quiet_ms, busy_ms = _median_gap_ms(quiet), _median_gap_ms(busy)
    return {
        "median_gap_quiet_ms": quiet_ms,
        "median_gap_busy_ms": busy_ms,
        "times_quiet": round(busy_ms / quiet_ms, 2) if busy_ms and quiet_ms else None,
        "busy_gaps_ms": [call.gap_s and round(1000 * call.gap_s) for call in busy],
        **done,
    }


def _median_gap_ms(calls: list[Call]) -> int | None:
    """An unanswered call counts as the longest. None if the median is one of those."""
    median = statistics.median(float("inf") if call.gap_s is None else call.gap_s for call in calls)
    return None if median == float("inf") else round(1000 * median)


async def keep_pasting(server: Server, done: Counter[str]) -> NoReturn:
    """One conversation. Each text is new, and is pasted as soon as the last reply starts or fails."""
    rng, query = random.Random(0), {**QUERY, "input": "typed"}
    async with (
        aiohttp.ClientSession(server.origin) as session,
        session.ws_connect("/ws/talk/", params=query, origin=server.origin) as socket,
    ):
        await socket.receive()
        while True:
            text = " ".join(rng.choices(WORDS.split(), k=LONGEST_TURN))[:LONGEST_TURN]
            await socket.send_json({"type": "typed", "erase": 0, "text": text})
            await socket.send_json({"type": "microphone_off"})
            done.update(rounds=1, pastes_answered=int(await _is_answered(socket)))


async def _is_answered(socket: aiohttp.ClientWebSocketResponse) -> bool:
    reply = None
    async for frame in socket:
        entry = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {"type": "audio"}
        if entry["type"] == "turn_confirmed":
            reply = entry["reply"]
        elif entry["type"] in ("chunk_started", "reply_finished") and entry["reply"] == reply:
            return bool(entry["type"] == "chunk_started")
    raise AgentError("The server hung up on the visitor who pastes.")


def moving_recordings(size: int = RECORDING_BYTES) -> Neighbour:
    file = long_recording(size)

    async def keep_moving(server: Server, done: Counter[str]) -> NoReturn:
        async with visiting(server) as visitor:
            while True:
                path = await visitor.upload(server, "/recordings/import/", "file", file)
                for part in ("export/", "turns.csv"):
                    await visitor.get(server, path + part)
                done["rounds"] += 1

    return keep_moving


def long_recording(size: int) -> bytes:
    """Mostly small events, as in a real recording. Those are the slowest to read."""
    scenario = {"user": [{"at_ms": 0, "until_ms": 500, "text": "Hello"}], "replies": [{"say": "Hello."}]}
    events = list(simulate(parse_scenario(scenario))["events"])
    for ms in itertools.count(events[-1]["t_ms"], 20):
        events.append({"type": "levels", "seq": len(events), "t_ms": ms, "at_ms": ms, **_LEVELS})
        if (size := size - len(to_json(events[-1])) - 2) <= 0:
            break
    return write_recording(RecordingFile("Long", datetime.now(UTC), events))
