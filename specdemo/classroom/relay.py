"""The watchers' side. A process keeps one copy of each link's log, and each watcher reads at its own pace."""

import asyncio
import json
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from channels.db import database_sync_to_async
from django.db import Error as DatabaseError

from specdemo.classroom.broadcast import KEPT_FOR_S, Batch, Subscription, watchers_of
from specdemo.classroom.channel import process_channel
from specdemo.classroom.models import visitor_with
from specdemo.classroom.packed_log import PackedLog
from specdemo.classroom.per_link import REPEAT_EVERY_S, PerLink

RENEW_EVERY_S = 1
CHECK_LINK_EVERY_S = 5  # in case the revocation was lost
ASK_AGAIN_AFTER_S = 1
SILENT_TALKER_S = 3
CATCH_UP_PAUSE_S = 0.002  # after each block, so that many late watchers do not slow the talker down
REVOCATION = {"revoked": True}
_NO_CONVERSATION = json.dumps({"entries": [], "now_ms": 0, "live": False})

logger = logging.getLogger(__name__)


@dataclass
class _Copy:
    last: Batch
    log: PackedLog = field(default_factory=PackedLog)
    heard_at: float = -math.inf
    asked_at: float = -math.inf

    @property
    def live(self) -> bool:
        return self.last["live"] and time.monotonic() - self.heard_at < SILENT_TALKER_S

    @property
    def expired(self) -> bool:
        return not self.last["live"] and time.time() - self.last["since"] > KEPT_FOR_S

    def frame(self, lines: list[str]) -> str:
        entries = ",".join(filter(None, lines))
        return f'{{"entries":[{entries}],"now_ms":{self.last["now_ms"]},"live":{json.dumps(self.live)}}}'


class Relay(PerLink):
    def __init__(self, token: str) -> None:
        super().__init__(token)
        self.revoked = False
        self._copy: _Copy | None = None
        self._woken_at = time.monotonic()
        self._lines_missing = asyncio.Event()
        self._catching_up = asyncio.Lock()
        self._task.add_done_callback(lambda _: self._wake())

    async def frames(self) -> AsyncIterator[str]:
        """The frames for one watcher, from the start of the newest conversation."""
        copy = self._copy
        sent = len(copy.log) if copy and copy.expired else 0
        while not self._task.done():
            changed = self._changed
            if copy is not self._copy and (not copy or sent == len(copy.log)):
                copy, sent = self._copy, 0
            if copy:
                lines = copy.log.since(sent)
                sent += len(lines)
                yield copy.frame(lines)
            if copy is self._copy and (not copy or sent == len(copy.log)):
                await changed.wait()
                if not self._copy and not self._task.done():
                    yield _NO_CONVERSATION
            else:
                async with self._catching_up:
                    await asyncio.sleep(CATCH_UP_PAUSE_S)

    async def _run(self) -> None:
        try:
            visitor = await database_sync_to_async(visitor_with)(self._token)
        except DatabaseError as error:
            logger.warning("The database failed (%s), so a watcher must try again.", type(error).__name__)
            return
        if visitor:
            with process_channel.receiving(watchers_of(visitor), self._receive):
                async with asyncio.TaskGroup() as group:
                    renewing = group.create_task(self._renew_membership(visitor))
                    asking = group.create_task(self._ask_for_missing_lines())
                    await self._until_revoked()
                    renewing.cancel()
                    asking.cancel()
        self.revoked = True

    async def _until_revoked(self) -> None:
        while True:
            await asyncio.sleep(CHECK_LINK_EVERY_S)
            with suppress(DatabaseError):  # watching goes on without it
                if not await database_sync_to_async(visitor_with)(self._token):
                    return

    async def _renew_membership(self, visitor: str) -> None:
        while True:
            await process_channel.join(watchers_of(visitor))
            await asyncio.sleep(RENEW_EVERY_S)
            if time.monotonic() - self._woken_at > REPEAT_EVERY_S:
                self._wake()

    async def _ask_for_missing_lines(self) -> None:
        while await self._lines_missing.wait() and (copy := self._copy):
            self._lines_missing.clear()
            request = Subscription(address=await process_channel.address(), first=len(copy.log))
            await process_channel.send(copy.last["address"], copy.last["conversation"], request)

    def _receive(self, message: Any) -> None:
        if message == REVOCATION:
            self.revoked = True
            self._task.cancel()
        elif not self.revoked and (copy := self._copy_for(message)):
            is_news = copy.last["live"] or message["lines"]
            self._add(copy, message)
            if is_news:
                self._wake()

    def _copy_for(self, batch: Batch) -> _Copy | None:
        """The copy that `batch` belongs to. Only the newest conversation has one; a live one comes first."""
        copy = self._copy
        if copy and copy.last["conversation"] == batch["conversation"]:
            return copy
        if not batch["live"] and batch["token"] != self._token:
            return None
        if copy and (batch["live"], batch["since"]) < (copy.live, copy.last["since"]):
            return None
        self._copy = _Copy(batch)
        return self._copy

    def _add(self, copy: _Copy, batch: Batch) -> None:
        copy.last, copy.heard_at = batch, time.monotonic()
        already_copied = len(copy.log) - batch["first"]
        for line in batch["lines"][already_copied:] if already_copied >= 0 else ():
            copy.log.append(line)
            copy.asked_at = -math.inf
        if len(copy.log) < batch["total"] and copy.heard_at - copy.asked_at > ASK_AGAIN_AFTER_S:
            copy.asked_at = copy.heard_at
            self._lines_missing.set()

    def _wake(self) -> None:
        super()._wake()
        self._woken_at = time.monotonic()
