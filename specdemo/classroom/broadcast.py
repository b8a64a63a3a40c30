"""The talker's side: sends a conversation's log to the processes that have watchers of it.

The channel layer can lose any message. So each batch gives its position and the length of the log, and a
relay that has missed lines asks for them. Batches have no lines until a relay has asked.

A conversation that ends while it is shared stays on offer for a while, for those who reload or come late.
"""

import asyncio
import contextvars
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypedDict

from channels.db import database_sync_to_async
from django.db import Error as DatabaseError

from agent.conversation.log import Entry
from specdemo.classroom.channel import process_channel
from specdemo.classroom.models import token_of
from specdemo.classroom.packed_log import PackedLog

BATCH_EVERY_S = 0.15
HEARTBEAT_EVERY_S = 0.5
KEPT_FOR_S = 3600
MOST_KEPT = 50  # finished conversations, in one process


class Batch(TypedDict):
    conversation: str
    address: str  # of its process
    live: bool
    since: float  # when it started or, once it is not live, when it ended
    token: str | None  # of the link that it had when it ended. A later link must not show it
    now_ms: int
    first: int
    total: int
    lines: list[str]


class Subscription(TypedDict):
    address: str
    first: int


def watchers_of(visitor: str) -> str:
    return f"watchers.{visitor}"


_kept: dict[str, asyncio.Task[None]] = {}  # by visitor, oldest first


class Broadcast:
    def __init__(self, visitor: str) -> None:
        self._log = PackedLog()
        self._visitor, self._group = visitor, watchers_of(visitor)
        self._conversation = secrets.token_hex(8)
        self._live, self._since = True, time.time()
        self._token: str | None = None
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
        ended_ms = self._now_ms()
        self._live, self._since, self._now_ms = False, time.time(), lambda: ended_ms
        if earlier := _kept.pop(self._visitor, None):
            earlier.cancel()
        _kept[self._visitor] = asyncio.create_task(self._stay_on_offer(), context=contextvars.Context())
        await self._send_new_lines()

    async def _stay_on_offer(self) -> None:
        with suppress(DatabaseError, TimeoutError):
            self._token = await database_sync_to_async(token_of)(self._visitor)
            if self._token:
                if len(_kept) > MOST_KEPT:
                    _kept.pop(next(iter(_kept))).cancel()
                async with asyncio.timeout(KEPT_FOR_S):
                    await self.run(self._now_ms)
        del _kept[self._visitor]  # whoever cancels this task has already done so

    async def _keep_sending(self) -> None:
        quiet_s = HEARTBEAT_EVERY_S
        while True:
            # Sleep first, or this could overtake the last batch of the visitor's previous conversation.
            await asyncio.sleep(BATCH_EVERY_S)
            quiet_s += BATCH_EVERY_S
            if quiet_s >= HEARTBEAT_EVERY_S or (self._sent is not None and self._sent < len(self._log)):
                quiet_s = 0
                await self._send_new_lines()

    async def _send_new_lines(self) -> None:
        batch = await self._batch(len(self._log) if self._sent is None else self._sent)
        if self._sent is not None:
            self._sent += len(batch["lines"])
        await process_channel.send_to_group(self._group, batch)

    async def _answer_requests(self) -> None:
        while True:
            request = await self._requests.get()
            self._sent = len(self._log) if self._sent is None else self._sent
            await process_channel.send(request["address"], self._group, await self._batch(request["first"]))

    async def _batch(self, first: int) -> Batch:
        return Batch(
            conversation=self._conversation,
            address=await process_channel.address(),
            live=self._live,
            since=self._since,
            token=self._token,
            now_ms=self._now_ms(),
            first=first,
            total=len(self._log),
            lines=self._log.since(first),
        )
