"""The server's async tools share an event loop of their own, so one that blocks stalls no conversation."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any


def on_tool_loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """A plain function is returned as it is: it gets a thread for each call."""
    if not inspect.iscoroutinefunction(function):
        return function

    @wraps(function)
    async def moved(**arguments: Any) -> Any:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(function(**arguments), _loop()))

    return moved


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tools", daemon=True).start()
    return loop
