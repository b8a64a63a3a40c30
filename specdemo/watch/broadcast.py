"""The talker's side: sends a conversation's log to the processes that have watchers of it.

The channel layer can lose any message. So each batch gives its position and the length of the log, and a
relay that has missed lines asks for them. Batches have no lines until a relay has asked.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from typing import TypedDict

from agent.conversation.log import Entry
from specdemo.watch.channel import process_channel
from specdemo.watch.packed_log import PackedLog

BATCH_EVERY_S = 0.15
HEARTBEAT_EVERY_S = 0.5


class Batch(TypedDict):
    conversation: str
    address: str  # of its process
    started: float
    live: bool
    now_ms: int
    first: int
    total: int
    lines: list[str]


class Subscription(TypedDict):
    address: str
    first: int


def watchers_of(visitor: str) -> str:
    return f"watchers.{visitor}"


class Broadcast:
    def __init__(self, visitor: str) -> None:
        self._log = PackedLog()
        self._group = watchers_of(visitor)
        self._conversation = secrets.token_hex(8)
        self._started = time.time()
        self._requests: asyncio.Queue[Subscription] = asyncio.Queue()
        self._sent: int | None = None  # None until someone watches
        self._now_ms: Callable[[], int] = lambda: 0

    def add(self, entry: Entry, line: str) -> None:
        self._log.append("" if entry["type"] == "error" else line)  # only the presenter sees errors

    async def run(self, now_ms: Callable[[], int]) -> None:
        """Runs until it is cancelled."""
        self._now_ms = now_ms
        with process_channel.receiving(self._conversation, self._requests.put_nowait):
            await asyncio.gather(self._keep_sending(), self._answer_requests())

    async def finish(self) -> None:
        await self._send_new_lines(live=False)

    async def _keep_sending(self) -> None:
        quiet_s = HEARTBEAT_EVERY_S
        while True:
            # Sleep first, or this could overtake the last batch of the visitor's previous conversation.
            await asyncio.sleep(BATCH_EVERY_S)
            quiet_s += BATCH_EVERY_S
            if quiet_s >= HEARTBEAT_EVERY_S or (self._sent is not None and self._sent < len(self._log)):
                quiet_s = 0
                await self._send_new_lines(live=True)

    async def _send_new_lines(self, *, live: bool) -> None:
        batch = await self._batch(len(self._log) if self._sent is None else self._sent, live=live)
        if self._sent is not None:
            self._sent += len(batch["lines"])
        await process_channel.send_to_group(self._group, batch)

    async def _answer_requests(self) -> None:
        while True:
            request = await self._requests.get()
            self._sent = len(self._log) if self._sent is None else self._sent
            await process_channel.send(
                request["address"], self._group, await self._batch(request["first"], live=True)
            )

    async def _batch(self, first: int, *, live: bool) -> Batch:
        return Batch(
            conversation=self._conversation,
            address=await process_channel.address(),
            started=self._started,
            live=live,
            now_ms=self._now_ms(),
            first=first,
            total=len(self._log),
            lines=self._log.since(first),
        )
