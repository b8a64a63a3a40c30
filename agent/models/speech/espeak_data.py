"""Gives eSpeak, Piper's phonemiser, a path to its data that it can open. Otherwise it ends the process.

It keeps the path in a buffer that can be as small as 160 bytes, and on Windows it opens only ASCII paths.
"""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from agent.errors import AgentError
from agent.models.store import cache_folder

_LONGEST_PATH = 120  # leaves room for the names of the files inside
_READ_AT_START = ("phontab", "phonindex", "phondata", "intonations")
# On Windows, the last two have no user's name in them.
_PLACES = ("TMPDIR", "TEMP", "PUBLIC", "PROGRAMDATA")
_SHARED_PLACES = () if sys.platform == "win32" else ("/tmp", "/var/tmp")


@cache
def usable_path(data: Path) -> Path:
    """`data` itself, or a link to it that belongs to this process and is removed when it ends."""
    if not all((data / name).is_file() for name in _READ_AT_START):
        raise AgentError("The voice's data in %(data)s is incomplete. Install piper-tts again.", data=data)
    if _is_usable(data):
        return data
    for place in filter(None, [*map(os.environ.get, _PLACES), *_SHARED_PLACES, str(cache_folder())]):
        with suppress(OSError):
            own = Path(tempfile.mkdtemp(prefix="specdemo-", dir=Path(place).absolute()))
            atexit.register(shutil.rmtree, own, ignore_errors=True)  # it does not follow links
            if _is_usable(link := own / "espeak"):
                _make_link(link, data)
                return link
            own.rmdir()
    raise AgentError(
        "The voice cannot read its data in %(data)s, because that path is long or not ASCII. "
        "Set TMPDIR to a folder that you can write to, with a short path in English letters.",
        data=data,
    )


def _is_usable(path: Path) -> bool:
    return str(path).isascii() and len(str(path)) <= _LONGEST_PATH


def _make_link(link: Path, folder: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(folder), str(link))  # a symbolic link would need an administrator
    else:
        link.symlink_to(folder)
