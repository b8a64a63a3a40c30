"""The watcher's socket. It takes nothing from the browser; docs/protocol.md has its frames."""

from specdemo.access import capacity
from specdemo.access.limits import limits
from specdemo.access.refusals import Closing, Refusal
from specdemo.serving.sockets import Socket
from specdemo.watch.relay import relay_of


class WatchConsumer(Socket):
    async def serve(self) -> None:
        token = self.scope["url_route"]["kwargs"]["token"]
        with capacity.reserve("watchers", limits().watchers, "The room is full."), relay_of(token) as relay:
            async for frame in relay.frames():
                await self.send_frame(frame)
        raise Refusal(Closing.REVOKED if relay.revoked else Closing.FAILED, "The link has ended.")
