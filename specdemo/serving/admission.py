"""Bounds how many connections the server reads from at once. The others wait, unread, for their turn.

On Windows, the event loop stops for good when it watches more than 512 sockets. A browser opens six
connections and keeps them, so one class would be enough.
"""

import asyncio
import time
from collections import deque
from typing import Any
from weakref import WeakSet

from specdemo.serving.connections import BoundedChannel

MOST_WAITING = 2000
_IDLE_S = 2  # while others wait, a connection may stay this long without a request
_CHECK_EVERY_S = 0.02


class Admission:
    """It holds transports, because a connection keeps its transport when it becomes a WebSocket."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._admitted: WeakSet[Any] = WeakSet()
        self.waiting: deque[Any] = deque()

    def add(self, transport: Any) -> None:
        if not self.waiting and self._has_room():
            self._admitted.add(transport)
        elif len(self.waiting) >= MOST_WAITING:
            transport.abortConnection()
        else:
            transport.pauseProducing()  # the event loop no longer watches it
            self.waiting.append(transport)
            if len(self.waiting) == 1:
                asyncio.get_running_loop().call_soon(self._make_room)

    def _has_room(self) -> bool:
        if len(self._admitted) >= self._limit:
            self._admitted = WeakSet(transport for transport in self._admitted if transport.connected)
        return len(self._admitted) < self._limit

    def _make_room(self) -> None:
        while self.waiting and self._has_room():
            if (transport := self.waiting.popleft()).connected:
                self._admitted.add(transport)
                transport.protocol.idle_since = time.monotonic()
                transport.resumeProducing()
        if self.waiting:
            asyncio.get_running_loop().call_later(_CHECK_EVERY_S, self._make_room)
            for transport in list(self._admitted):
                if transport.connected and isinstance(transport.protocol, AdmittedChannel):
                    transport.protocol.close_if_idle()


class AdmittedChannel(BoundedChannel):
    def __init__(self, admission: Admission) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._admission = admission
        self.idle_since = time.monotonic()

    def connectionMade(self) -> None:
        super().connectionMade()  # type: ignore[no-untyped-call]
        self._admission.add(self.transport)

    def checkPersistence(self, request: Any, version: bytes) -> bool:
        if self._admission.waiting:
            request.responseHeaders.setRawHeaders(b"Connection", [b"close"])
            return False
        return bool(super().checkPersistence(request, version))  # type: ignore[no-untyped-call]

    def requestDone(self, request: Any) -> None:
        self.idle_since = time.monotonic()
        super().requestDone(request)  # type: ignore[no-untyped-call]

    def close_if_idle(self) -> None:
        if not self.requests and time.monotonic() - self.idle_since > _IDLE_S:
            self.loseConnection()  # type: ignore[no-untyped-call]
