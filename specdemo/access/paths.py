"""Hides the server's file paths from visitors."""

import os
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest

from agent.environment import PATH_VARIABLES, environment
from agent.models.defaults import KOKORO
from specdemo.access.passcode import is_loopback

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def may_see_paths(request: HttpRequest) -> bool:
    """A loopback address is not enough, because visitors who come through a tunnel have one too."""
    relayed = any(header in request.headers for header in _PROXY_HEADERS)
    return is_loopback(request.META.get("REMOTE_ADDR", "")) and not (settings.PASSCODE_REQUIRED or relayed)


def without_paths(text: str) -> str:
    """If the server needs a passcode, shortens each of its paths in `text` to the last part."""
    if not settings.PASSCODE_REQUIRED:
        return text
    values = (environment().text(name).removeprefix(KOKORO) for name in PATH_VARIABLES)
    chosen = map(os.path.expanduser, filter(None, values))
    known = [settings.HOME, settings.BUNDLED, *map(Path, chosen)]
    paths = {form for path in known for form in (path, path.resolve()) if form.is_absolute() and form.name}
    for path in sorted(paths, key=lambda path: -len(str(path))):
        text = text.replace(str(path), f"…/{path.name}")
    return text
