import asyncio
from collections.abc import AsyncIterator
from typing import TypeVar

T = TypeVar("T")


async def without_stalls(stream: AsyncIterator[T], stall_s: float) -> AsyncIterator[T]:
    """Raises TimeoutError when the next item takes longer than `stall_s`."""
    while True:
        async with asyncio.timeout(stall_s):
            item = await anext(stream, None)
        if item is None:
            return
        yield item
