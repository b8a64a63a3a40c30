"""What `demo` and `runserver` do before they serve."""

import os
import sys
import tempfile
import time
from contextlib import suppress

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection

from agent.errors import AgentError
from agent.models.store import cache_folder
from specdemo.access import passcode
from specdemo.serving.personas import personas
from specdemo.storage.database import exclusively
from specdemo.storage.failures import for_operator

OPEN_FILES = 8192
SQLITE_PATH_BYTES = 504  # the most that it opens, except on Windows
_A_DAY_S = 24 * 3600


def prepare(host: str) -> list[str]:
    """Refuses any wrong setting at startup. Returns the lines to print once the server listens."""
    settings.PASSCODE_REQUIRED |= not passcode.is_loopback(host)
    if settings.PASSCODE_REQUIRED and settings.DEBUG:
        raise AgentError("SPECDEMO_DEBUG would show this server's settings to visitors. Switch it off.")
    lines = [f"The passcode is {passcode.passcode()}"] if settings.PASSCODE_REQUIRED else []
    _check_database_path()
    _migrate()
    personas()  # logs any persona file that does not load
    _allow_many_connections()
    _use_cache_for_uploads()
    return lines


def _check_database_path() -> None:
    """SQLite would only say "unable to open database file". It follows links, so a short one cannot help."""
    if connection.vendor == "sqlite" and sys.platform != "win32":
        path = os.path.realpath(connection.settings_dict["NAME"])
        if len(os.fsencode(path)) > SQLITE_PATH_BYTES:
            raise AgentError(f"SQLite cannot open so long a path. Set SPECDEMO_HOME to a shorter one: {path}")


def _migrate() -> None:
    try:
        with exclusively("migrating"):
            call_command("migrate", verbosity=0)
    except (Error, OSError) as error:
        raise AgentError(for_operator(error)) from None
    finally:
        connection.close()


def _allow_many_connections() -> None:
    """macOS starts a process with 256 open files, which one class exceeds."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _use_cache_for_uploads() -> None:
    """Puts the uploads' temporary files in the cache, and deletes old ones that a killed process left."""
    folder = cache_folder() / "uploading"
    with suppress(OSError):  # if the cache is read-only, the system's temporary folder is used
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        tempfile.tempdir = str(folder)
        for file in folder.iterdir():
            if time.time() - file.stat().st_mtime > _A_DAY_S:
                file.unlink()
