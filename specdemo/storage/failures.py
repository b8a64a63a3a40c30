"""Turns a failure of the disk or the database into one line: the cause, and what to do."""

import errno
import logging
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django import db
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agent.errors import AgentError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cause:
    for_visitor: str  # names no path of the server
    advice: str  # for whoever runs the server


FULL = Cause(
    gettext_noop("The server's disk is full. Free some space on it, or tell whoever runs it."),
    "The disk is full. Free some space.",
)
FAILING = Cause(
    gettext_noop("The server's disk is full or failing. Check it, or tell whoever runs it."),
    "The disk is full or failing. Free some space, or check the disk.",
)
READ_ONLY = Cause(
    gettext_noop("The server cannot write to its folder. Make it writable, or tell whoever runs it."),
    "Make it and its folder writable for this user.",
)
LOCKED = Cause(
    gettext_noop("The server's database is locked. Try again in a moment, or tell whoever runs it."),
    "Close the other program that is using it.",
)
DAMAGED = Cause(
    gettext_noop("The server's database is damaged. Restore it from a backup, or tell whoever runs it."),
    "It is damaged. Restore it from a backup, or move it away and restart with an empty one.",
)
UNUSABLE = Cause(
    gettext_noop("The server cannot use its database. Try again in a moment, or tell whoever runs it."),
    "Check DATABASE_URL if you set it, or restart the server.",
)

_BY_ERRNO: dict[int | None, Cause] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), FULL),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), READ_ONLY),
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: FAILING,
    **dict.fromkeys((sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM), READ_ONLY),
    **dict.fromkeys((sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED), LOCKED),
    **dict.fromkeys((sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB), DAMAGED),
}
_BY_SQLSTATE = {"53100": FULL, "58030": FAILING, "55P03": LOCKED, "XX001": DAMAGED, "XX002": DAMAGED}


def is_storage_failure(error: BaseException | None) -> bool:
    """Whether the disk or the database caused `error`. A wrong query is a bug, and keeps its traceback."""
    if isinstance(error, OSError):
        return error.errno in _BY_ERRNO
    return isinstance(error, db.Error) and (
        isinstance(error, db.OperationalError) or _cause_of(error) is not UNUSABLE
    )


def for_visitor(error: BaseException) -> str:
    return _(_cause_of(error).for_visitor)


def for_operator(error: BaseException) -> str:
    """For the log and the terminal. It names the file."""
    if isinstance(error, OSError):
        file = error.filename or f"a temporary file in {tempfile.tempdir}"
        failure = f"Cannot write {file}: {error.strerror}"
    else:
        failure = f"Cannot use the database {db.connection.settings_dict['NAME']}: {error}"
    return f"{' '.join(failure.splitlines())}. {_cause_of(error).advice}"


@contextmanager
def explaining_storage_failures() -> Iterator[None]:
    """Logs the failure, and raises it as an AgentError."""
    try:
        yield
    except (OSError, db.Error) as error:
        if not (isinstance(error, OSError) or is_storage_failure(error)):
            raise
        logger.error("%s", for_operator(error))
        raise AgentError(for_visitor(error)) from None


def _cause_of(error: BaseException) -> Cause:
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno, READ_ONLY)
    driver_error = error.__cause__
    if code := getattr(driver_error, "sqlite_errorcode", None):
        return _BY_SQLITE_CODE.get(code & 0xFF, UNUSABLE)  # the high bits only refine the code
    return _BY_SQLSTATE.get(getattr(driver_error, "sqlstate", ""), UNUSABLE)
