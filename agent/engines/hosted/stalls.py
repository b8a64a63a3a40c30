"""Gives up on a hosted engine that has stopped sending."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TypeVar

from agent.engines.environment import variable
from agent.errors import AgentError

T = TypeVar("T")
_RETRY_WITHIN_S = 0.5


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


class Silence:
    """How long a server has kept us waiting. It goes on through a retry, as the user's wait does."""

    def __init__(self) -> None:
        self._since = self._until = -math.inf

    def end(self) -> None:
        self._until = -math.inf

    def extend(self, waited_s: float) -> float:
        """Adds a wait that has just run out, and gives the whole length in seconds, to two figures."""
        now = time.monotonic()
        if now - waited_s > self._until + _RETRY_WITHIN_S:
            self._since = now - waited_s
        self._until = now
        return float(f"{now - self._since:.2g}")
