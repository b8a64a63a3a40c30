"""Reads a JSON object from outside, with errors that name the field and the reason."""

from collections.abc import Sequence
from typing import Any, TypeVar

from agent.errors import AgentError

T = TypeVar("T")

LONGEST_TEXT = 5000
LONGEST_LIST = 2000


class Fields:
    def __init__(self, values: Any, path: str = "", allowed: Sequence[str] | None = None) -> None:
        if not isinstance(values, dict):
            raise AgentError(f"{path or 'The top level'} must be a JSON object.")
        self.values: dict[str, Any] = values
        self._prefix = f"{path}." if path else ""
        for name in values:
            if allowed is not None and name not in allowed:
                raise self.error(repr(name[:40]), f"is not one of the fields {', '.join(allowed)}")

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def error(self, name: str, reason: str) -> AgentError:
        return AgentError(f"{self._prefix}{name} {reason}.")

    def text(self, name: str, default: str | None = None) -> str:
        value = self.values.get(name, default)
        if not isinstance(value, str) or len(value) > LONGEST_TEXT:
            raise self._wrong(name, f"text of at most {LONGEST_TEXT} characters")
        return value.encode(errors="replace").decode()  # JSON can hold half a surrogate pair

    def choice(self, name: str, choices: Sequence[str], *, required: bool = False) -> str:
        """The first choice is the default."""
        if (value := self.values.get(name, None if required else choices[0])) not in choices:
            raise self._wrong(name, f"one of {', '.join(choices)}")
        return str(value)

    def number(self, name: str, highest: float) -> float:
        value = self.values.get(name)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= highest:
            raise self._wrong(name, f"a number from 0 to {highest}")
        return value

    def whole(self, name: str, highest: int) -> int:
        return round(self.number(name, highest))

    def list_of(self, name: str, kind: type[T]) -> list[T]:
        values = self.values.get(name, [])
        if (
            not isinstance(values, list)
            or len(values) > LONGEST_LIST
            or any(type(v) is not kind for v in values)
        ):
            items = {int: "whole numbers", str: "texts", dict: "objects"}[kind]
            raise self._wrong(name, f"a list of at most {LONGEST_LIST} {items}")
        return values

    def object(self, name: str, allowed: Sequence[str] | None = None) -> "Fields":
        return Fields(self.values.get(name, {}), self._prefix + name, allowed)

    def objects(self, name: str, allowed: Sequence[str] | None, *, optional: bool = False) -> list["Fields"]:
        if name not in self and not optional:
            raise self._wrong(name, "a list of objects")
        items = enumerate(self.list_of(name, dict))
        return [Fields(item, f"{self._prefix}{name}[{index}]", allowed) for index, item in items]

    def _wrong(self, name: str, wanted: str) -> AgentError:
        if name not in self:
            return self.error(name, f"is missing; it must be {wanted}")
        return self.error(name, f"must be {wanted}, not {repr(self.values[name])[:40]}")
