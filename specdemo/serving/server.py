"""Daphne, with bounded connections and a clean stop."""

import asyncio
import logging
import math
import os
import threading
from functools import partial
from typing import Any

from daphne.server import Server as Daphne
from django.conf import settings
from twisted.internet.defer import Deferred

from agent.environment import environment
from specdemo.access.refusals import Closing
from specdemo.serving.admission import Admission, AdmittedChannel
from specdemo.serving.connections import BoundedSocket

GRACE_S = 8  # for requests that are under way at a stop. Docker kills after 10
logger = logging.getLogger(__name__)


class BoundedServer(Daphne):  # type: ignore[misc]
    def __init__(self, application: Any, endpoints: list[str], **options: Any) -> None:
        self._on_ready = options.pop("ready_callable", lambda: None)
        self._ports: list[Any] = []
        super().__init__(
            application,
            endpoints,
            ready_callable=self._bound_connections,
            ping_interval=math.inf,  # Daphne pings only silent clients, and a talker is never silent
            request_buffer_size=2**18,
            proxy_forwarded_address_header="X-Forwarded-For" if settings.PUBLIC_URL else None,
            **options,
        )

    def _bound_connections(self) -> None:
        """Called after `run` has made its factories, and before it accepts a connection."""
        self.http_factory.protocol = partial(AdmittedChannel, Admission(environment().max_connections))
        self.ws_factory.protocol = BoundedSocket
        # A ping queues behind all that was sent before it, so a late pong means a client that is not reading.
        self.ws_factory.setProtocolOptions(
            autoPingInterval=environment().max_unread_s / 2,
            autoPingTimeout=environment().max_unread_s / 2,
            autoPingRestartOnAnyTraffic=False,
            failByDrop=False,  # so that a frame that is too large gets its close code
            # Autobahn rounds deadlines down to the second, so its default of 1 s can reset a client
            # before it has read why it was closed.
            closeHandshakeTimeout=4,
        )
        self._on_ready()

    def listen_success(self, port: Any) -> None:
        self._ports.append(port)
        super().listen_success(port)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.send":
            await protocol.has_room.wait()
        await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> "Deferred[None]":
        return Deferred.fromFuture(asyncio.ensure_future(self._stop_gracefully()))

    async def _stop_gracefully(self) -> None:
        logger.info("Stopping")
        for port in self._ports:
            port.stopListening()
        for connection in list(self.connections):
            if isinstance(connection, BoundedSocket) and connection.state == connection.STATE_OPEN:
                connection.sendClose(Closing.STOPPING.value)
        instances = (details.get("application_instance") for details in self.connections.values())
        if running := [instance for instance in instances if instance]:
            _, late = await asyncio.wait(running, timeout=GRACE_S)
            for instance in late:
                instance.cancel()
            if late:  # their threads would wait for ever on the stopped event loop, and so would the exit
                timer = threading.Timer(1, os._exit, [1])
                timer.daemon = True
                timer.start()
        await asyncio.sleep(0.1)  # lets the last responses be sent
