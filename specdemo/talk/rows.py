"""One visitor's bookings and orders in the database."""

from typing import Any

from agent.personas.desk import Record
from specdemo.models import Row
from specdemo.storage.database import in_query_thread

SHOWN_ROWS = 20


def rows_of(visitor: str) -> list[Row]:
    return list(Row.objects.filter(visitor=visitor)[:SHOWN_ROWS])


class DatabaseRecords:
    def __init__(self, visitor: str) -> None:
        self._visitor = visitor

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        return _record(
            in_query_thread(lambda: Row.objects.create(visitor=self._visitor, kind=kind, details=details))
        )

    def latest(self, kind: str) -> Record | None:
        row = in_query_thread(Row.objects.filter(visitor=self._visitor, kind=kind, cancelled=False).first)
        return _record(row) if row else None

    def standing(self, kind: str) -> list[Record]:
        rows = Row.objects.filter(visitor=self._visitor, kind=kind, cancelled=False)[:SHOWN_ROWS]
        return [_record(row) for row in reversed(in_query_thread(lambda: list(rows)))]

    def save(self, record: Record) -> None:
        rows = Row.objects.filter(visitor=self._visitor, pk=record.number)
        in_query_thread(lambda: rows.update(details=record.details, cancelled=record.cancelled))


def _record(row: Row) -> Record:
    return Record(row.kind, row.number, row.details, row.cancelled)
