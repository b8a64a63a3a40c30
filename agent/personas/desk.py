"""What a tool can use: the user's records and language. A tool gets them through a parameter of type Desk."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

from agent.personas.discards import Discards


@dataclass(frozen=True)
class Record:
    kind: str
    number: int
    details: dict[str, Any]
    cancelled: bool = False


@dataclass(frozen=True)
class Write:
    before: Record | None  # None for a new row
    after: Record


class Records(Protocol):
    """One user's bookings, orders and the like."""

    def add(self, kind: str, details: dict[str, Any]) -> Record: ...

    def latest(self, kind: str) -> Record | None:
        """The newest that is not cancelled."""

    def standing(self, kind: str) -> list[Record]:
        """Those that are not cancelled, oldest first."""

    def save(self, record: Record) -> None: ...


@dataclass(frozen=True)
class Desk:
    records: Records
    language: str
    writes: list[Write] = field(default_factory=list)  # this conversation's, in order
    discards: Discards = field(default_factory=Discards)

    @property
    def touched(self) -> list[int]:
        return [write.after.number for write in self.writes]

    def rows(self, kind: str) -> list[Record]:
        return self.records.standing(kind)

    def recent(self, kinds: Iterable[str]) -> tuple[Record, ...]:
        """The standing rows of these kinds. The one that was written last is at the end."""
        written = {number: place for place, number in enumerate(self.touched)}
        rows = (row for kind in kinds for row in self.rows(kind))
        return tuple(sorted(rows, key=lambda row: (written.get(row.number, -1), row.number)))

    def say(self, en: str, zh: str) -> str:
        return zh if self.language == "zh" else en


class MemoryRecords:
    """Records kept in memory, for conversations that must store nothing."""

    def __init__(self) -> None:
        self.all: list[Record] = []

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        self.all.append(Record(kind, len(self.all) + 1, details))
        return self.all[-1]

    def latest(self, kind: str) -> Record | None:
        return next(reversed(self.standing(kind)), None)

    def standing(self, kind: str) -> list[Record]:
        return [record for record in self.all if record.kind == kind and not record.cancelled]

    def save(self, record: Record) -> None:
        self.all[record.number - 1] = record
