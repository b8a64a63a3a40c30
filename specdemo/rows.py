"""One visitor's bookings and orders in the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

from agent.personas.desk import Record
from specdemo.models import Row

SHOWN_ROWS = 20


def rows_of(visitor: str) -> list[Row]:
    return list(Row.objects.filter(visitor=visitor)[:SHOWN_ROWS])


class DatabaseRecords:
    def __init__(self, visitor: str) -> None:
        self._visitor = visitor

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        with _connected():
            return _record(Row.objects.create(visitor=self._visitor, kind=kind, details=details))

    def latest(self, kind: str) -> Record | None:
        with _connected():
            row = Row.objects.filter(visitor=self._visitor, kind=kind, cancelled=False).first()
        return _record(row) if row else None

    def save(self, record: Record) -> None:
        with _connected():
            rows = Row.objects.filter(visitor=self._visitor, pk=record.number)
            rows.update(details=record.details, cancelled=record.cancelled)


def _record(row: Row) -> Record:
    return Record(row.kind, row.number, row.details, row.cancelled)


@contextmanager
def _connected() -> Iterator[None]:
    """A tool runs in a thread of its own, whose connection nobody else would close."""
    try:
        yield
    finally:
        connection.close()
