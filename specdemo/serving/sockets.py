"""What the sockets share. A subclass writes `serve`, and the socket lasts as long as that does."""

import asyncio
import logging
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.utils import translation

from agent.engines.hosted.meter import Meter
from agent.environment import environment
from agent.errors import AgentError, Phrase
from agent.tasks import Tasks, explain
from specdemo.access import passcode
from specdemo.access.login import passcode_needed
from specdemo.access.refusals import Closing, Refusal
from specdemo.serving import logs
from specdemo.serving.errors import translated

logger = logging.getLogger(__name__)


class Socket(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        """Replaces Channels' loop. classroom/channel.py reads the channel layer instead.

        Channels' loop starts a task for each frame, waits for the one sync thread before each, and ends
        when Redis goes down.
        """
        self.scope, self.base_send, self.tasks = scope, send, Tasks()
        self.query = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
        interface = self.query.pop("interface", "")
        try:
            with translation.override(interface if interface in dict(settings.LANGUAGES) else "en"):
                while (message := await receive())["type"] != "websocket.disconnect":
                    await getattr(self, message["type"].replace(".", "_"))(message)
        except Exception:
            logger.exception("The socket failed")
            await self.close(Closing.FAILED.value)
        finally:
            await self.tasks.close()

    async def connect(self) -> None:
        await self.accept()
        self.tasks.start("serve", self._serve_then_close())

    async def serve(self) -> None:
        raise NotImplementedError

    async def report(self, message: str) -> None:
        """Tells the client why `serve` failed. A close frame cannot, because Daphne drops its reason."""

    async def send_frame(self, frame: str | bytes) -> None:
        """Waits while the client is behind with its reading."""
        with suppress(Disconnected):  # the browser can go before Daphne has said so
            await (self.send(frame) if isinstance(frame, str) else self.send(None, frame))

    def check_passcode(self) -> None:
        address, _port = self.scope.get("client") or ("", 0)
        if not passcode.admits(address, self.scope["cookies"]):
            raise Refusal(Closing.NO_PASSCODE, passcode_needed())

    async def close_because(self, error: Exception) -> None:
        refused_or_failed = Closing.REFUSED if isinstance(error, AgentError) else Closing.FAILED
        await self.report(translated(explain(error, Phrase("conversation"))))
        await self.close((error.closing if isinstance(error, Refusal) else refused_or_failed).value)

    async def _serve_then_close(self) -> None:
        try:
            await self.serve()
        except Exception as error:
            await self.close_because(error)
        else:
            await self.close(Closing.DONE.value)


class EngineSocket(Socket):
    """A socket that uses the engines and needs the passcode. Frames are queued, as callbacks cannot wait."""

    async def connect(self) -> None:
        logs.name_the_conversation()
        self.meter = Meter.start(environment().max_hosted_requests)
        self._outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()  # a client that lags for long is dropped
        await super().connect()
        self.tasks.start("send", self._send_all())

    async def close(self, code: int | None = None) -> None:
        logger.info("Closing: %s", Closing(code or Closing.DONE).name.lower())
        await self._outgoing.join()
        await super().close(code)

    def send_soon(self, frame: str | bytes) -> None:
        self._outgoing.put_nowait(frame)

    async def _send_all(self) -> None:
        try:
            while True:
                await self.send_frame(await self._outgoing.get())
                self._outgoing.task_done()
        except Exception:
            logger.exception("The socket failed")
            await super().close(Closing.FAILED.value)  # without waiting for the frames that are left
