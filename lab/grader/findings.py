"""What can be wrong with a student's file. texts.json has the words for each kind."""

from dataclasses import dataclass, field
from typing import Any

LONGEST_TEXT = 200


@dataclass(frozen=True)
class Finding:
    kind: str
    line: int | None = None  # in the student's file
    details: dict[str, Any] = field(default_factory=dict)
    t_ms: int | None = None  # None if the conversation had not started


class Mistake(BaseException):
    """The student's code cannot go on. It is no `Exception`, so that `except Exception` does not hide it."""

    def __init__(self, kind: str, line: int | None = None, **details: Any) -> None:
        self.finding = Finding(kind, line, details)


def printable(text: str) -> str:
    """A student's text as one short line that is safe in a terminal."""
    shown = "".join(character if character.isprintable() else " " for character in text[:LONGEST_TEXT])
    return shown + ("…" if len(text) > LONGEST_TEXT else "")
