"""Plays a script to a real session of LiveKit Agents."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from livekit.agents import Agent, AgentSession, function_tool

from benchmarks.peers.livekit_engines import Detector, Microphone, Model, Recogniser, Speaker, Voice
from benchmarks.peers.script import ACT, PROMPT, READ, Call, Performance


def session_for(
    show: Performance, wait_ms: int, mode: str = "llm-tts", turn_handling: dict[str, Any] | None = None
) -> AgentSession:
    """Not yet started. `mode` is one of ours: off, llm or llm-tts. `turn_handling` replaces what it names."""
    session = AgentSession(
        vad=Detector(),
        stt=Recogniser(show),
        llm=Model(show),
        tts=Voice(show),
        turn_handling={
            "turn_detection": "vad",
            "endpointing": {"mode": "fixed", "min_delay": wait_ms / 1000, "max_delay": wait_ms / 1000},
            "interruption": {"mode": "vad", "resume_false_interruption": False},
            "preemptive_generation": {"enabled": mode != "off", "preemptive_tts": mode == "llm-tts"},
            **(turn_handling or {}),
        },
        aec_warmup_duration=None,  # or it would not listen during the first seconds of its first reply
        user_away_timeout=None,
    )
    session.input.audio, session.output.audio = Microphone(show), Speaker(show)
    return session


@asynccontextmanager
async def running(session: AgentSession, show: Performance) -> AsyncIterator[None]:
    """The script plays until the block ends."""

    @function_tool(name=READ, description="Counts the free tables.")
    async def read(people: int) -> str:
        return await show.run_tool(Call(READ, people))

    @function_tool(name=ACT, description="Holds a table.")
    async def act(people: int) -> str:
        return await show.run_tool(Call(ACT, people))

    await session.start(Agent(instructions=PROMPT, tools=[read, act]), record=False)
    try:
        yield
    finally:
        await session.aclose()
