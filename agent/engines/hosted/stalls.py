"""Gives up on a hosted engine that has stopped sending."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from typing import TypeVar

T = TypeVar("T")
_RETRY_WITHIN_S = 0.5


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
