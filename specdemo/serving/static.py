"""Scripts, styles, icons and the opening recording, served from memory. WhiteNoise serves the other files.

Their address holds a hash of them all, so a browser may cache them forever and still gets each upgrade.
A module's relative imports get the same hash, which is why no build step is needed.

WhiteNoise and ServeStatic compress only in a build step, and read the disk for each request. When a class
opens the lessons (`bench load --parts phones`), they take 2.4 and 1.6 times the server's CPU time.
"""

import gzip
import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage

from specdemo.serving.policy import POLICY

Application = Callable[..., Awaitable[None]]
MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml; charset=utf-8",
    ".json": "application/json",
    ".mp3": "audio/mpeg",
}
_VERSIONED = re.compile(rf"{re.escape(settings.STATIC_URL)}(v[0-9a-f]{{12}})/(.+)")
_TAKES_GZIP = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")
_HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",
    "Vary": "Accept-Encoding",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": POLICY,
}


@dataclass(frozen=True)
class Assets:
    version: str
    files: dict[str, bytes]


@cache
def assets() -> Assets:
    files, digest = {}, hashlib.sha256()
    for finder in finders.get_finders():
        for path, storage in finder.list([]):
            name = PurePosixPath(path.replace("\\", "/"))
            if name.suffix in MEDIA_TYPES:
                with storage.open(path) as file:
                    files[str(name)] = file.read()
    for text, content in sorted(files.items()):
        digest.update(f"{text} {len(content)} ".encode() + content)
    return Assets(f"v{digest.hexdigest()[:12]}", files)


class VersionedStorage(StaticFilesStorage):
    """Gives `{% static %}` its addresses. Debugging leaves the hash out, so that a reload shows an edit."""

    def url(self, name: str | None) -> str:
        versioned = not settings.DEBUG and name in assets().files
        return super().url(f"{assets().version}/{name}" if versioned else name)


def with_assets(pages: Application) -> Application:
    """Serves the assets before Django sees the request: its middleware costs several times as much."""

    async def serve(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if not (address := _VERSIONED.fullmatch(scope["path"])):
            return await pages(scope, receive, send)
        version, name = address.groups()
        if scope["method"] != "GET" or version != assets().version or name not in assets().files:
            # A page that was opened before an upgrade gets the current file, without long-term caching.
            return await pages({**scope, "path": settings.STATIC_URL + name}, receive, send)
        accepted = dict(scope["headers"]).get(b"accept-encoding", b"")
        headers, body = _response(name, bool(_TAKES_GZIP.search(accepted)))
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return None

    return serve


@cache
def _response(name: str, compressed: bool) -> tuple[list[tuple[bytes, bytes]], bytes]:
    body = gzip.compress(assets().files[name]) if compressed else assets().files[name]
    headers = {
        **_HEADERS,
        "Content-Type": MEDIA_TYPES[PurePosixPath(name).suffix],
        "Content-Length": str(len(body)),
        **({"Content-Encoding": "gzip"} if compressed else {}),
    }
    return [(header.encode(), value.encode()) for header, value in headers.items()], body
