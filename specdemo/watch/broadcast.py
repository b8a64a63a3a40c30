"""The talker's side: sends a conversation's log to its group of watchers.

A channel layer drops messages in silence when it is full. So each batch says where it belongs and how long
the log is, and a watcher that finds a hole asks the talker for what it missed.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypedDict

from channels.exceptions import ChannelFull
from channels.layers import BaseChannelLayer

from agent.conversation.log import Entry

BATCH_EVERY_S = 0.1
HEARTBEAT_EVERY_S = 0.5
LARGEST_BATCH = 2000


class Batch(TypedDict):
    type: str
    talker: str  # its channel, which also names the conversation
    started: float
    live: bool
    now_ms: int
    first: int
    total: int
    entries: list[Entry]


def watchers_of(visitor: str) -> str:
    return f"watchers.{visitor}"


class Broadcast:
    def __init__(self, layer: BaseChannelLayer, talker: str, visitor: str) -> None:
        self.log: list[Entry] = []
        self._layer = layer
        self._talker = talker
        self._group = watchers_of(visitor)
        self._started = time.time()
        self._sent = 0
        self._now_ms: Callable[[], int] = lambda: 0

    async def run(self, now_ms: Callable[[], int]) -> None:
        self._now_ms = now_ms
        quiet_s = 0.0
        while True:
            await asyncio.sleep(BATCH_EVERY_S)
            quiet_s += BATCH_EVERY_S
            if len(self.log) > self._sent or quiet_s >= HEARTBEAT_EVERY_S:
                quiet_s = 0
                await self.send_news(live=True)

    async def send_news(self, *, live: bool) -> None:
        batch = self._batch(self._sent, live=live)
        self._sent += len(batch["entries"])
        await self._layer.group_send(self._group, batch)

    async def catch_up(self, request: dict[str, Any]) -> None:
        with suppress(ChannelFull):  # it will ask again
            await self._layer.send(request["watcher"], self._batch(request["first"], live=True))

    def _batch(self, first: int, *, live: bool) -> Batch:
        return Batch(
            type="watch.batch",
            talker=self._talker,
            started=self._started,
            live=live,
            now_ms=self._now_ms(),
            first=first,
            total=len(self.log),
            entries=self.log[first : first + LARGEST_BATCH],
        )
