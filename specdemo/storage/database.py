"""Queries from any thread, a lock that all processes on one database share, and the limits on its size."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.conf import settings
from django.db import connection
from django.db.models import Sum
from django.db.models.functions import Length
from filelock import FileLock

from agent.environment import environment
from agent.errors import AgentError
from agent.tasks import in_own_thread
from specdemo.models import Document, Recording
from specdemo.storage.failures import explaining_storage_failures

T = TypeVar("T")
PASSAGE_BYTES = 1200  # its text, its title and its vector


def in_query_thread(query: Callable[[], T]) -> T:
    """In a thread of its own, because Django refuses queries in a thread that runs an event loop."""

    def run() -> T:
        try:
            with explaining_storage_failures():
                return query()
        finally:
            connection.close()  # Django closes connections only in its own threads

    return in_own_thread(run).result()


@contextmanager
def exclusively(activity: str) -> Iterator[None]:
    """No other thread or process does `activity` meanwhile. The lock is released if its holder dies."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / f"{activity}.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [key := zlib.crc32(activity.encode())])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def check_room(visitor: str, new_bytes: int) -> None:
    chosen = environment()
    if _stored_bytes(visitor=visitor) + new_bytes > chosen.max_browser_mb * 10**6:
        raise AgentError(
            "One browser may store %(size)s MB. Delete some recordings or documents first.",
            size=chosen.max_browser_mb,
        )
    if _stored_bytes() + new_bytes > chosen.max_stored_mb * 10**6:
        raise AgentError(
            "This server stores %(size)s MB at most, and is full. Tell whoever runs it.",
            size=chosen.max_stored_mb,
        )


def _stored_bytes(**filters: str) -> int:
    recordings = Recording.objects.filter(**filters).aggregate(
        all=Sum(Length("log") + Length("sound"), default=0)
    )
    passages = Document.objects.filter(**filters).aggregate(all=Sum("total", default=0))
    return int(recordings["all"] + passages["all"] * PASSAGE_BYTES)
