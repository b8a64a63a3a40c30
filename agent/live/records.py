"""The user's records, as one call sees them and as one draft sees them."""

from copy import deepcopy
from typing import Any

from agent.errors import AgentError
from agent.personas.desk import Record, Records, Write


class CallRecords:
    """Notes what one call writes. A tool that is marked `read_only` cannot write."""

    def __init__(self, records: Records, *, read_only: bool) -> None:
        self.writes: list[Write] = []
        self._records, self._read_only = records, read_only

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        self._check_writable()
        record = self._records.add(kind, details)
        self.writes.append(Write(None, record))
        return record

    def latest(self, kind: str) -> Record | None:
        return self._records.latest(kind)

    def standing(self, kind: str) -> list[Record]:
        return self._records.standing(kind)

    def save(self, record: Record) -> None:
        self._check_writable()
        before = next((row for row in self.standing(record.kind) if row.number == record.number), None)
        self._records.save(record)
        self.writes.append(Write(before, record))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._records, name)

    def _check_writable(self) -> None:
        if self._read_only:
            raise AgentError("A tool that is marked read_only tried to change the records.")


class DraftRecords:
    """A draft's own copy, made as it reads. What is written to it goes no further."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._read: dict[str, list[Record]] = {}
        self._written: dict[int, Record] = {}

    def is_stale(self) -> bool:
        return any(self._records.standing(kind) != rows for kind, rows in list(self._read.items()))

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        # The real number cannot be foreseen. This one is, like it, the newest.
        self.standing(kind)
        numbers = [*self._written, *(row.number for rows in list(self._read.values()) for row in rows)]
        record = Record(kind, max(numbers, default=0) + 1, details)
        self.save(record)
        return record

    def latest(self, kind: str) -> Record | None:
        return next(reversed(self.standing(kind)), None)

    def standing(self, kind: str) -> list[Record]:
        if kind not in self._read:
            self._read.setdefault(kind, deepcopy(self._records.standing(kind)))
        rows = {row.number: row for row in deepcopy(self._read[kind])} | self._written
        return [row for row in rows.values() if row.kind == kind and not row.cancelled]

    def save(self, record: Record) -> None:
        self._written[record.number] = record

    def __getattr__(self, name: str) -> Any:
        return getattr(self._records, name)
