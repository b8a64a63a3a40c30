import asyncio
import contextvars
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

REPEAT_EVERY_S = 3  # a frame with no news, by which a page knows that its connection is alive

_running: dict[tuple[type, str], Any] = {}


class PerLink:
    """Work that a process does once for all the sockets of a link, for as long as there is one."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._sockets = 0
        self._changed = asyncio.Event()
        # A new context, because the task outlives the socket that starts it.
        self._task = asyncio.create_task(self._run(), context=contextvars.Context())

    @classmethod
    @contextmanager
    def of(cls, token: str) -> Iterator[Self]:
        key = (cls, token)
        if key not in _running or _running[key]._task.done():
            _running[key] = cls(token)
        shared: Self = _running[key]
        shared._sockets += 1
        try:
            yield shared
        finally:
            shared._sockets -= 1
            if not shared._sockets:
                shared._task.cancel()
                if _running.get(key) is shared:
                    del _running[key]

    async def _run(self) -> None:
        raise NotImplementedError

    def _wake(self) -> None:
        """Wakes the sockets that wait for `_changed`."""
        self._changed.set()
        self._changed = asyncio.Event()
