"""Keeps the server's own paths from visitors."""

import os
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest

from agent.engines.selection import variable
from agent.models.store import cache_folder
from specdemo.access.passcode import is_loopback
from specdemo.env_file import PATH_VARIABLES

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


def may_see_paths(request: HttpRequest) -> bool:
    """The address alone does not tell: a tunnel's visitors arrive from loopback too."""
    relayed = any(header in request.headers for header in _PROXY_HEADERS)
    return is_loopback(request.META.get("REMOTE_ADDR", "")) and not (settings.PASSCODE_REQUIRED or relayed)


def without_paths(text: str) -> str:
    """On a server that has visitors, each of its folders and files goes by its last name alone."""
    if not settings.PASSCODE_REQUIRED:
        return text
    chosen = [Path(os.path.expanduser(variable(name))) for name in PATH_VARIABLES if variable(name)]  # noqa: PTH111
    known = [settings.HOME, settings.BUNDLED, cache_folder(), *chosen]
    paths = {form for path in known for form in (path, path.resolve()) if form.is_absolute() and form.name}
    for path in sorted(paths, key=lambda path: -len(str(path))):
        if str(path) in text:
            text = text.replace(str(path), f"…/{path.name}")
    return text
