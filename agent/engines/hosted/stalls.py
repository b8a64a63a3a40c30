"""Gives up on a hosted engine that has stopped sending."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TypeVar

from agent.engines.environment import variable
from agent.errors import AgentError

T = TypeVar("T")


def stall_limit_s() -> float:
    with suppress(ValueError):
        if 0.1 <= (seconds := float(variable("SPECDEMO_STALL_S", "8"))) <= 15:
            return seconds
    raise AgentError("SPECDEMO_STALL_S must be a number of seconds from 0.1 to 15.")


async def without_stalls(stream: AsyncIterator[T], stall_s: float) -> AsyncIterator[T]:
    """Raises TimeoutError when the next item takes longer than `stall_s`."""
    while True:
        async with asyncio.timeout(stall_s):
            item = await anext(stream, None)
        if item is None:
            return
        yield item
