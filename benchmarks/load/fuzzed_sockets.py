"""Damaged queries and frames. Each socket must go on answering, or close with a reason."""

import asyncio
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import aiohttp
import psutil

from agent.audio.pcm import to_pcm
from agent.conversation.settings import Settings
from benchmarks.caller import place_call
from benchmarks.load.hosted import serving_stand_ins
from benchmarks.load.mutations import ODD_VALUES, damaged
from benchmarks.load.visitor import visiting
from benchmarks.manifest import Clip
from tests.support.serving import Server

MEMORY_CAP_BYTES = 2 * 10**9
FRAMES_A_SOCKET = 50
HANG_S = 30
AT_ONCE = 10
CONTROLS = (
    {"type": "settings", **asdict(Settings())},
    {"type": "settings", "wait_ms": 0},
    {"type": "played", "reply": 1, "position_ms": 100},
    {"type": "typed", "erase": 2, "text": "Book a table for two. "},
    {"type": "microphone_off"},
)
# The engines are left out, because choosing a local one would download it.
PARAMETERS = (
    *asdict(Settings()),
    "persona",
    "language",
    "voice",
    "input",
    "playback_reports",
    "interface",
    "waits",
)


async def fuzz_sockets(question: Clip, sockets: int, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        async with serving_stand_ins("--hosted", log=(log := Path(folder) / "log")) as server:
            server.process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
            await place_call(server.port, question, {})
            async with visiting(server) as visitor:
                paths = [*["/ws/talk/"] * 8, "/ws/compare/", await visitor.watch_socket(server)]
            at_once, pcm = asyncio.Semaphore(AT_ONCE), to_pcm(question.samples)

            async def one(rng: Random) -> int | None:
                async with at_once:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(HANG_S):
                            return await _fuzz_socket(server, rng.choice(paths), pcm, rng)
                    return None

            sent = await asyncio.gather(*(one(Random(f"{seed} {number}")) for number in range(sockets)))
            answered = (await place_call(server.port, question, {})).gap_s is not None
        said = log.read_text(encoding="utf-8")
    return {
        "sockets": sockets,
        "frames": sum(filter(None, sent)),
        "hangs": sent.count(None),
        "crashes": [" ".join(fault.split()[-25:]) for fault in said.split(" ERROR ")[1:]],
        "answers_afterwards": answered,
    }


async def _fuzz_socket(server: Server, path: str, pcm: bytes, rng: Random) -> int:
    """Returns how many frames it sent."""
    query = {"input": rng.choice(("spoken", "typed")), "playback_reports": "on"} if "talk" in path else {}
    if rng.random() < 0.3:
        query[rng.choice(PARAMETERS)] = str(rng.choice(ODD_VALUES))[:200].encode(errors="replace").decode()
    async with (
        aiohttp.ClientSession(server.origin) as session,
        session.ws_connect(path, params=query, origin=server.origin) as socket,
    ):
        if "talk" in path and (await socket.receive_json())["type"] != "ready":
            return 0
        sent = 0
        with suppress(ConnectionError):  # it may close with a reason
            while sent < FRAMES_A_SOCKET:
                frame = _frame(pcm, rng)
                await (socket.send_str(frame) if isinstance(frame, str) else socket.send_bytes(frame))
                sent += 1
                await asyncio.sleep(rng.choice((0, 0, 0.01, 0.1)))
            if "talk" in path:
                await socket.send_json({"type": "settings", "mode": "the last word"})
                async for answer in socket:
                    if "the last word" in str(answer.data):
                        break
    return sent


def _frame(pcm: bytes, rng: Random) -> str | bytes:
    match rng.choice(("damaged", "damaged", "speech", "silence", "noise")):
        case "damaged":
            return damaged(rng.choice(CONTROLS), rng).decode(errors="replace")
        case "speech":
            start = 2 * rng.randrange(len(pcm) // 2)
            return pcm[start : start + 16_000]
        case "silence":
            return bytes(rng.choice((0, 2, 640, 20_000)))
    return rng.randbytes(rng.randrange(2000))
