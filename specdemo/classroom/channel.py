"""This process's one channel on the channel layer.

Nothing here raises. Messages sent while Redis is down are dropped.
"""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer

TIMEOUT_S = 1
Handler = Callable[[Any], None]
logger = logging.getLogger(__name__)


class ProcessChannel:
    def __init__(self) -> None:
        self._address = ""
        self._reader: asyncio.Task[None] | None = None
        self._handlers: list[tuple[str, Handler]] = []
        self._working = True

    async def address(self) -> str:
        if not self._reader:
            self._address = await get_channel_layer().new_channel()
            # A new context, because the task outlives the conversation that starts it.
            self._reader = asyncio.create_task(self._read(), context=contextvars.Context())
        return self._address

    @contextmanager
    def receiving(self, name: str, handler: Handler) -> Iterator[None]:
        """Calls `handler` with each message sent to `name`: a group, or one receiver in this process."""
        self._handlers.append((name, handler))
        try:
            yield
        finally:
            self._handlers.remove((name, handler))

    async def join(self, group: str) -> None:
        """Call it regularly: a membership expires, and Redis loses it in a restart."""
        await self._attempt(get_channel_layer().group_add(group, await self.address()))

    async def send(self, address: str, name: str, message: Mapping[str, Any]) -> None:
        await self._attempt(get_channel_layer().send(address, {"to": name, "message": message}))

    async def send_to_group(self, group: str, message: Mapping[str, Any]) -> None:
        await self._attempt(get_channel_layer().group_send(group, {"to": group, "message": message}))

    async def _read(self) -> None:
        while True:
            try:
                received = await get_channel_layer().receive(self._address)
                for name, handler in self._handlers:
                    if name == received["to"]:
                        handler(received["message"])
            except Exception as error:
                self._log_change(error)
                await asyncio.sleep(TIMEOUT_S)

    async def _attempt(self, operation: Awaitable[None]) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await operation
        except ChannelFull:
            pass
        except Exception as error:
            self._log_change(error)
        else:
            self._log_change(None)

    def _log_change(self, error: Exception | None) -> None:
        if error and self._working:
            logger.warning(
                "The channel layer failed (%s), so watchers must wait. Check REDIS_URL.", type(error).__name__
            )
        elif not error and not self._working:
            logger.warning("The channel layer works again.")
        self._working = not error


process_channel = ProcessChannel()
