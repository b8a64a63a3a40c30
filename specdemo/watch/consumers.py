"""The watcher's socket. It takes nothing from the browser; docs/protocol.md has its frames."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from autobahn.exception import Disconnected
from channels.exceptions import ChannelFull
from channels.generic.websocket import AsyncWebsocketConsumer

from agent.runtime.tasks import Tasks
from specdemo.watch.broadcast import Batch, watchers_of
from specdemo.watch.models import Link

REVOKED = 4404
CHECK_LINK_EVERY_S = 5  # in case the layer dropped the revocation
ASK_AGAIN_AFTER_S = 1
SILENT_TALKER_S = 3


class WatchConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def __call__(self, *arguments: Any) -> None:
        self._tasks = Tasks()
        self._group: str | None = None
        self._last: Batch | None = None  # of the conversation that is being followed
        self._heard_at = self._asked_at = float("-inf")
        self._next = 0
        try:
            with suppress(Disconnected):
                await super().__call__(*arguments)
        finally:
            await self._tasks.close()
            await self._leave()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would send every batch of every watcher through the one sync thread.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        await self.accept()
        self._tasks.start("link", self._stay_while_linked(self.scope["url_route"]["kwargs"]["token"]))

    async def watch_revoked(self, _message: object = None) -> None:
        await self._leave()
        await self.close(REVOKED)

    async def watch_batch(self, batch: Batch) -> None:
        if not self._group or not self._follows(batch):
            return
        self._last, self._heard_at = batch, time.monotonic()
        if batch["first"] <= self._next:
            news = batch["entries"][self._next - batch["first"] :]
            self._next += len(news)
            self._asked_at = float("-inf") if news else self._asked_at
            # An engine's errors are the presenter's business.
            entries = [entry for entry in news if entry["type"] != "error"]
            await self.send(
                json.dumps({"entries": entries, "now_ms": batch["now_ms"], "live": batch["live"]})
            )
        elif not batch["live"]:
            await self.send(json.dumps({"entries": [], "now_ms": batch["now_ms"], "live": False}))
        if self._next < batch["total"] and time.monotonic() - self._asked_at > ASK_AGAIN_AFTER_S:
            self._asked_at = time.monotonic()
            request = {"type": "watch.catch_up", "watcher": self.channel_name, "first": self._next}
            with suppress(ChannelFull):
                await self.channel_layer.send(batch["talker"], request)

    def _follows(self, batch: Batch) -> bool:
        """Of a presenter's conversations, the newest that is still going."""
        last = self._last
        if last and last["talker"] == batch["talker"]:
            return True
        going = last and last["live"] and time.monotonic() - self._heard_at < SILENT_TALKER_S
        if not batch["live"] or (last and going and batch["started"] < last["started"]):
            return False
        self._next, self._asked_at = 0, float("-inf")
        return True

    async def _stay_while_linked(self, token: str) -> None:
        while link := await Link.objects.filter(token=token).afirst():
            self._group = watchers_of(link.visitor)
            await self.channel_layer.group_add(self._group, self.channel_name)  # a membership expires
            await asyncio.sleep(CHECK_LINK_EVERY_S)
        await self.watch_revoked()

    async def _leave(self) -> None:
        group, self._group = self._group, None
        if group:
            await self.channel_layer.group_discard(group, self.channel_name)
