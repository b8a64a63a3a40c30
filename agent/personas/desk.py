"""What a tool can use: the user's records and language. A tool gets them through a parameter of type Desk."""

from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Record:
    kind: str
    number: int
    details: dict[str, Any]
    cancelled: bool = False


class Records(Protocol):
    """One user's bookings, orders and the like."""

    def add(self, kind: str, details: dict[str, Any]) -> Record: ...

    def latest(self, kind: str) -> Record | None:
        """The newest that is not cancelled."""

    def save(self, record: Record) -> None: ...


@dataclass(frozen=True)
class Desk:
    records: Records
    language: str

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
        return next(
            (record for record in self.all[::-1] if record.kind == kind and not record.cancelled), None
        )

    def save(self, record: Record) -> None:
        self.all[record.number - 1] = record
