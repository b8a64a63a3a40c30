"""One visitor's bookings and orders in the database."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db import connection

from agent.personas.desk import Record
from agent.tasks import in_own_thread
from specdemo.models import Row
from specdemo.storage import explaining_storage_failures

T = TypeVar("T")
SHOWN_ROWS = 20


def rows_of(visitor: str) -> list[Row]:
    return list(Row.objects.filter(visitor=visitor)[:SHOWN_ROWS])


class DatabaseRecords:
    def __init__(self, visitor: str) -> None:
        self._visitor = visitor

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        return _record(_query(lambda: Row.objects.create(visitor=self._visitor, kind=kind, details=details)))

    def latest(self, kind: str) -> Record | None:
        row = _query(Row.objects.filter(visitor=self._visitor, kind=kind, cancelled=False).first)
        return _record(row) if row else None

    def standing(self, kind: str) -> list[Record]:
        rows = Row.objects.filter(visitor=self._visitor, kind=kind, cancelled=False)[:SHOWN_ROWS]
        return [_record(row) for row in reversed(_query(lambda: list(rows)))]

    def save(self, record: Record) -> None:
        rows = Row.objects.filter(visitor=self._visitor, pk=record.number)
        _query(lambda: rows.update(details=record.details, cancelled=record.cancelled))


def _record(row: Row) -> Record:
    return Record(row.kind, row.number, row.details, row.cancelled)


def _query(query: Callable[[], T]) -> T:
    """In a thread of its own, because Django refuses queries in the thread of an async tool."""

    def run() -> T:
        try:
            with explaining_storage_failures():
                return query()
        finally:
            connection.close()  # Django closes connections only in its own threads

    return in_own_thread(run).result()
