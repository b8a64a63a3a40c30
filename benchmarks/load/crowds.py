"""Many clients at once: watchers of one talker, talkers on hosted engines, and talkers on the local ones."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from agent.audio.voice_activity import FRAME_MS, SILENT_PAUSE_FRAMES
from benchmarks.caller import ROOM_FOR_ALL, Call, place_call
from benchmarks.load.hosted import FIRST_TOKEN_S, TRANSCRIPT_S, VOICE_S, serving_stand_ins
from benchmarks.load.visitor import audience, visiting
from benchmarks.manifest import Clip
from tests.support.serving import Server, serving

QUERY = {"turn_detection": "silence"}
BEARABLE_GAP_MS = 2000
LOCAL_CROWDS = (1, 2, 3, 4, 6, 8, 12, 16)


async def watchers(clips: Sequence[Clip], count: int, rounds: int) -> dict[str, Any]:
    """In each round, a talker on the configured engines says every clip alone, and then with watchers."""
    alone, watched = list[Call](), list[Call]()
    delays_s, complete = [], [True] * count
    with serving() as server:
        await place_call(server.port, clips[-1], QUERY)  # not counted: it warms the engines up
        async with visiting(server) as talker:

            async def say_all() -> list[Call]:
                return [await place_call(server.port, clip, QUERY, cookies=talker.cookies) for clip in clips]

            for _ in range(rounds):
                alone += await say_all()
                async with audience(server, await talker.watch_socket(server), count) as room:
                    watched += (calls := await say_all())
                for number, watcher in enumerate(room):
                    complete[number] &= (arrivals := watcher.arrivals(calls)) is not None
                    delays_s += [came - happened for happened, came in arrivals or ()]
    return {
        "watchers": count,
        "got_every_event_in_order": sum(complete),
        "delay_p95_ms": _ms(delays_s, 95),
        "calls_each_way": len(alone),
        "median_gap_alone_ms": _ms(_gaps(alone), 50),
        "median_gap_watched_ms": _ms(_gaps(watched), 50),
    }


async def hosted_talkers(question: Clip, count: int, seconds: float) -> dict[str, Any]:
    """The engines take longer than the wait, so any delay that the server adds shows in the gap."""
    least_s = SILENT_PAUSE_FRAMES * FRAME_MS / 1000 + TRANSCRIPT_S + FIRST_TOKEN_S + VOICE_S
    async with serving_stand_ins("--hosted") as server:
        await place_call(server.port, question, QUERY)
        alone = await _crowd(server, [question], 1, seconds / 4)
        before, started = server.cpu_seconds, time.perf_counter()
        calls = await _crowd(server, [question], count, seconds)
        cores = (server.cpu_seconds - before) / (time.perf_counter() - started)
    added_s = [gap - least_s for gap in _gaps(calls)]
    return {
        "talkers": count,
        "calls": len(calls),
        "answered": len(added_s),
        "pause_and_engines_ms": round(1000 * least_s),
        "added_alone_p50_ms": _ms([gap - least_s for gap in _gaps(alone)], 50),
        "added_p50_ms": _ms(added_s, 50),
        "added_p95_ms": _ms(added_s, 95),
        "server_cores": round(cores, 2),
    }


async def local_talkers(clips: Sequence[Clip], seconds: float) -> dict[str, Any]:
    """Adds talkers until one gets no answer, or a tenth of them wait too long."""
    figures: dict[str, Any] = {"carried": 0}
    with serving(env=ROOM_FOR_ALL) as server:
        await place_call(server.port, clips[-1], QUERY)
        for count in LOCAL_CROWDS:
            calls = await _crowd(server, clips, count, seconds)
            answered, p90_ms = sum(call.gap_s is not None for call in calls), _ms(_gaps(calls), 90)
            figures[f"{count} at once"] = (
                f"{answered} of {len(calls)} answered, {sum(call.stalled for call in calls)} stalled, "
                f"gap {_ms(_gaps(calls), 50)} ms, p90 {p90_ms} ms"
            )
            if answered < len(calls) or p90_ms is None or p90_ms > BEARABLE_GAP_MS:
                break
            figures["carried"] = count
    return figures


async def _crowd(server: Server, clips: Sequence[Clip], count: int, seconds: float) -> list[Call]:
    """Each talker starts at a random moment, and speaks again as soon as it has been answered."""
    rng, calls, end = random.Random(count), [], time.perf_counter() + seconds

    async def talk(after_s: float) -> None:
        await asyncio.sleep(after_s)
        while time.perf_counter() < end:
            calls.append(await place_call(server.port, rng.choice(clips), QUERY))

    await asyncio.gather(*(talk(rng.uniform(0, min(4, seconds / 2))) for _ in range(count)))
    return calls


def _gaps(calls: Sequence[Call]) -> list[float]:
    return [call.gap_s for call in calls if call.gap_s is not None and not call.talked_over]


def _ms(seconds: Sequence[float], percentile: int) -> int | None:
    return round(1000 * float(np.percentile(seconds, percentile))) if seconds else None
