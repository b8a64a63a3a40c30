"""Daphne's connections, with limits. Daphne's own buffer everything that a client sends or does not read."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from daphne.ws_protocol import WebSocketProtocol
from django.http import parse_cookie
from twisted.web.http import HTTPChannel

from specdemo.access import passcode
from specdemo.access.refusals import Closing
from specdemo.access.token_bucket import TokenBucket
from specdemo.serving.storage_responses import report_unstored_body

FRAMES_A_SECOND, FRAMES_IN_A_BURST = 1000, 5000  # a frame counts once more for each kilobyte in it
LARGEST_FORM_BYTES = 1_000_000
LARGEST_UPLOAD_BYTES = 170_000_000  # a recording's events and an hour of its sound
UPLOAD_BYTES_AT_ONCE = 500_000_000
_LINGER_S = 10


class BoundedSocket(WebSocketProtocol):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.has_room = asyncio.Event()
        self.has_room.set()
        self._frames = TokenBucket(FRAMES_A_SECOND, FRAMES_IN_A_BURST)
        self._flooded = False

    def onOpen(self) -> None:
        super().onOpen()
        self.transport.unregisterProducer()  # the HTTP channel, from before the upgrade
        self.transport.registerProducer(self, streaming=True)

    def onFrameBegin(self) -> None:
        counted = 1 + min(self.current_frame.length, self.maxFramePayloadSize) / 1000
        if not self._flooded and not self._frames.spend(counted):
            self._flooded = True
            self.transport.pauseProducing()
            self.sendClose(Closing.TOO_FAST.value, "Too many frames, or too many bytes, in a second.")
        super().onFrameBegin()

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        if not self._flooded:
            super().onMessage(payload, isBinary)

    # The transport calls these when its buffer is full, when it has drained, and when it is closed.
    def pauseProducing(self) -> None:
        self.has_room.clear()

    def resumeProducing(self) -> None:
        self.has_room.set()

    stopProducing = resumeProducing


class BoundedChannel(HTTPChannel):
    """Refuses a body by its headers, before any of it is stored."""

    _receiving_bytes = 0  # of all channels' uploads
    _refused = False

    def allHeadersReceived(self) -> None:
        request, length = self.requests[-1], self.length or 0
        # Twisted would parse each upload on the event loop, and nothing uses the result.
        request._parsePOSTFormSubmission = False
        if refusal := self._refusal(request, self.length):
            self._refuse(*refusal)
        elif length > LARGEST_FORM_BYTES:
            self._reserve(length)
            request.notifyFinish().addBoth(lambda _: self._reserve(-length))
        if not self._refused:
            with self._storing_body():
                super().allHeadersReceived()  # type: ignore[no-untyped-call]

    def rawDataReceived(self, data: bytes) -> None:
        if not self._refused:
            with self._storing_body():
                super().rawDataReceived(data)

    @contextmanager
    def _storing_body(self) -> Iterator[None]:
        """A large body goes to a temporary file. If that failed, Twisted would reset the connection."""
        try:
            yield
        except OSError as error:
            request = self.requests[-1]
            if request.content:
                with suppress(OSError):  # closing tries the failed write again
                    request.content.close()
            headers = [
                (name.lower(), values[0]) for name, values in request.requestHeaders.getAllRawHeaders()
            ]
            self._refuse("507 Insufficient Storage", report_unstored_body(error, headers))

    def _refusal(self, request: Any, length: int | None) -> tuple[str, str] | None:
        if length is None:
            return "411 Length Required", "A request with a body needs a Content-Length."
        if length <= LARGEST_FORM_BYTES:
            return None
        if length > LARGEST_UPLOAD_BYTES:
            return "413 Content Too Large", f"An upload may have {LARGEST_UPLOAD_BYTES // 10**6} MB in all."
        cookies = b"; ".join(request.requestHeaders.getRawHeaders(b"cookie", [])).decode("latin-1")
        if not passcode.admits(getattr(request.client, "host", ""), parse_cookie(cookies)):
            return "403 Forbidden", "Uploading needs the passcode. Open the Talk page again, and enter it."
        if self._receiving_bytes + length > UPLOAD_BYTES_AT_ONCE:
            return "503 Service Unavailable", "The server is busy with other uploads. Try again in a moment."
        return None

    def _refuse(self, status: str, message: str) -> None:
        self._refused = True
        length = len(message.encode())
        head = f"HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {length}\r\n"
        cast(Any, self.transport).write(f"{head}Connection: close\r\n\r\n{message}".encode())
        # A browser reads the answer only after it has sent the whole body, so stay open and discard it.
        self.setTimeout(_LINGER_S)  # type: ignore[no-untyped-call]

    @staticmethod
    def _reserve(length: int) -> None:
        BoundedChannel._receiving_bytes += length
