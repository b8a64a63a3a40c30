"""A process reads each link's poll once for all of its sockets, however many phones there are.

It reads again when one of its own sockets has changed something, and on a timer for the changes of other
processes. So a poll needs no channel layer, and goes on while Redis is down.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from channels.db import database_sync_to_async
from django.db import Error as DatabaseError

from specdemo.classroom import store
from specdemo.classroom.per_link import PerLink

READ_EVERY_S = 0.5
READ_EVERY_S_WHILE_OFF = 2  # the link is used only for watching Talk
LEAST_PAUSE_S = 0.1  # so that one read covers many votes


class Room(PerLink):
    def __init__(self, token: str) -> None:
        super().__init__(token)
        self._snapshot, self._read_at = store.Snapshot(), -math.inf
        self._stale = asyncio.Event()

    def refresh(self) -> None:
        self._stale.set()

    async def snapshots(self) -> AsyncIterator[store.Snapshot]:
        """None is older than this call, so a phone that reloads never finds its vote missing."""
        joined_at = time.perf_counter()
        self.refresh()
        while True:
            changed = self._changed
            if self._read_at >= joined_at:
                yield self._snapshot
            await changed.wait()

    async def _run(self) -> None:
        while True:
            self._stale.clear()
            started = time.perf_counter()
            with suppress(DatabaseError):  # the phones keep what they have
                self._snapshot = await database_sync_to_async(store.snapshot)(self._token)
                self._read_at = started
                self._wake()
            await asyncio.sleep(LEAST_PAUSE_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(
                    READ_EVERY_S if self._snapshot.presentation else READ_EVERY_S_WHILE_OFF
                ):
                    await self._stale.wait()
