"""Redis is stopped under a conversation, and a server is killed while it saves."""

import asyncio
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

import aiohttp

from agent import parse_scenario, simulate
from agent.conversation.log import Entry
from agent.errors import AgentError
from agent.recordings.file import read_recording
from benchmarks.caller import place_call
from benchmarks.load.hosted import serving_stand_ins
from benchmarks.load.visitor import Visitor, audience, visiting
from benchmarks.manifest import Clip, joined
from tests.support.serving import Server, free_port, listening, serving

TURN_EVERY_S = 5
SAVERS = 3


def redis_program() -> str:
    if not (program := shutil.which("redis-server")) or not find_spec("channels_redis"):
        raise AgentError("The redis part needs redis-server and the deploy extra. --parts can leave it out.")
    return program


@contextmanager
def redis_on(port: int) -> Iterator[str]:
    command = [redis_program(), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with listening(subprocess.Popen(command, stdout=subprocess.DEVNULL), port, "redis-server did not start."):
        yield f"redis://127.0.0.1:{port}"


async def redis_outage(
    question: Clip, watchers: int, turns: int = 5, stop_after_s: float = 5, outage_s: float = 10
) -> dict[str, Any]:
    """By default, the second and third turns fall in the outage. The watchers are on another process."""
    port = free_port()
    with ExitStack() as redis, tempfile.TemporaryDirectory() as home:
        shared = {"REDIS_URL": redis.enter_context(redis_on(port)), "SPECDEMO_HOME": home}
        async with serving_stand_ins("--hosted", env=shared) as one, visiting(one) as talker:
            with serving("--lessons-only", env=shared) as other:
                await asyncio.to_thread(one.wait_for_engines)
                async with audience(other, await talker.watch_socket(one), watchers) as room:
                    speech = joined([question] * turns, TURN_EVERY_S)
                    talking = asyncio.create_task(place_call(one.port, speech, {}, cookies=talker.cookies))
                    await asyncio.sleep(stop_after_s)
                    await asyncio.to_thread(redis.close)
                    stopped = time.perf_counter()
                    await asyncio.sleep(outage_s)
                    await asyncio.to_thread(redis.enter_context, redis_on(port))
                    back, call = time.perf_counter(), await talking
    complete = [arrivals for watcher in room if (arrivals := watcher.arrivals([call]))]
    missed = [came for arrivals in complete for happened, came in arrivals if happened < back]
    return {
        "replies": f"{len(call.first_sounds)} of {turns}",
        "replies_in_the_outage": sum(stopped < call.started + at < back for at in call.first_sounds),
        "watchers": watchers,
        "got_every_event_in_order": len(complete),
        "caught_up_after_s": round(max(missed) - back, 1) if missed else None,
    }


async def kills_in_mid_save(count: int) -> dict[str, Any]:
    """Each time, several saves of a large recording are under way."""
    rng, events, confirmed = random.Random(0), _large_log(), set[str]()
    async with AsyncExitStack() as stack:
        env = {
            "SPECDEMO_HOME": stack.enter_context(tempfile.TemporaryDirectory()),
            "SPECDEMO_MAX_BROWSER_MB": "10000",
        }
        with serving("--lessons-only", env=env) as server:
            visitor = await stack.enter_async_context(visiting(server))
        for _ in range(count):
            with serving("--lessons-only", env=env) as server:
                saved = asyncio.Event()
                savers = asyncio.gather(
                    *(_keep_saving(visitor, server, events, confirmed, saved) for _ in range(SAVERS))
                )
                async with asyncio.timeout(60):
                    await saved.wait()
                await asyncio.sleep(rng.uniform(0, 0.3))
                server.process.kill()
                await savers
        with serving("--lessons-only", env=env) as server:
            page = (await visitor.get(server, "/recordings/")).decode()
            listed, whole = set(re.findall(r"/recordings/[0-9a-f-]{36}/", page)), 0
            for path in listed:
                with suppress(AgentError, aiohttp.ClientError):
                    whole += read_recording(await visitor.get(server, f"{path}export/")).events == events
    return {
        "kills": count,
        "saves_cut_off": count * SAVERS,
        "saves_confirmed": len(confirmed),
        "confirmed_but_lost": len(confirmed - listed),
        "recordings_found": len(listed),
        "whole": whole,
    }


async def _keep_saving(
    visitor: Visitor, server: Server, events: list[Entry], confirmed: set[str], saved: asyncio.Event
) -> None:
    upload = json.dumps(events).encode()
    with suppress(aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
        while True:
            confirmed.add(await visitor.upload(server, "/recordings/save/", "events", upload))
            saved.set()


def _large_log() -> list[Entry]:
    """Few and long events, so that much of a save's time goes in writing."""
    scenario = {
        "user": [{"at_ms": 0, "until_ms": 500, "text": "Hello"}],
        "replies": [{"say": "Hello."}],
        "changes": [{"at_ms": 5000 + ms, "note": "word " * 1000} for ms in range(400)],
    }
    return list(json.loads(json.dumps(simulate(parse_scenario(scenario))["events"])))
