"""How the agent's own echo, and a real "stop" over it, change a long reply.

python -m benchmarks.interruptions

The recogniser and the voice are real, the reply is scripted, and the echo comes 200 ms late and 15 dB down.
"""

import asyncio
from dataclasses import replace

from agent.engines.protocols import Engines
from agent.engines.selection import Selection
from agent.live.pool import EnginePool
from tests.support.room import Room, Storyteller

ECHO_DB = -15


async def playing_time_ms(engines: Engines, echo_db: int | None) -> int:
    async with Room(engines, echo_db=echo_db) as room:
        await room.say("Tell me a story.")
        finished = await room.until("reply_finished")
    return int(finished["t_ms"] - room.of("chunk_started")[0]["at_ms"])


async def ms_until_silenced(engines: Engines, echo_db: int | None, after_words: int) -> int | None:
    async with Room(engines, echo_db=echo_db) as room:
        await room.say("Tell me a story.")
        await room.until("word_played", after_words)
        started_ms = await room.say("Stop!")
        await room.until("reply_finished")
    silenced = (entry for entry in room.of("playback") if entry["action"] in ("pause", "flush"))
    return next((entry["t_ms"] - started_ms for entry in silenced), None)


async def main() -> None:
    engines = replace(await EnginePool().engines(Selection()), llm=Storyteller())
    for echo_db in (None, ECHO_DB):
        print(f"echo {echo_db}: the reply plays for {await playing_time_ms(engines, echo_db)} ms")
        delays = [await ms_until_silenced(engines, echo_db, words) for words in (1, 3, 5, 7, 9)]
        print(f"echo {echo_db}: from the start of 'stop' to silence, in ms: {delays}")


if __name__ == "__main__":
    asyncio.run(main())
