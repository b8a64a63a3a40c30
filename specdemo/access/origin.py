"""Refuses sockets that another site's page opens. Channels' own validator ignores the port."""

from collections.abc import Awaitable, Callable
from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]


def same_origin_only(application: Application) -> Application:
    async def checked(scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
        host = headers.get(b"host", "")
        schemes = ("https",) if settings.PUBLIC_URL else ("http", "https")
        same = headers.get(b"origin") in [f"{scheme}://{host}" for scheme in schemes]
        allowed = same and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        await (application if allowed else WebsocketDenier())(scope, receive, send)

    return checked
