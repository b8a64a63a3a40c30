"""The slot for one property of a JSON schema."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from agent.personas.slots.count import Count
from agent.personas.slots.day import Day
from agent.personas.slots.list_of import ListOf
from agent.personas.slots.mention import Mention
from agent.personas.slots.menu import Menu
from agent.personas.slots.number import Number
from agent.personas.slots.slot import Slot
from agent.personas.slots.text import Text
from agent.personas.slots.yes_no import YesNo


@dataclass(frozen=True, eq=False)
class OpenText(Text):
    """Free text that may also be taken from the request itself, as the city of "the weather in Delhi"."""


@dataclass(frozen=True, eq=False)
class Whole(Number):
    """Unlike a Count, it may be negative or very large, as a temperature or an order's number is."""

    def checked(self, value: Any) -> int:
        if not (number := super().checked(value)).is_integer():
            raise ValueError("a whole number", "整数")
        return value if type(value) is int else int(number)


@dataclass(frozen=True, eq=False)
class Structure(Slot):
    """Such as an object. Only a model that calls tools can give one, and the tool itself checks it."""

    def schema(self) -> dict[str, Any]:
        return {}

    def checked(self, value: Any) -> Any:
        return value

    def mentions(self, text: str) -> list[Mention]:
        return []


def slot_for(name: str, schema: Any) -> Slot:
    schema, words = _without_null(schema), (name.replace("_", " "),)
    choices = schema.get("enum")
    if (
        isinstance(choices, list)
        and choices
        and all(isinstance(each, str) and each.strip() for each in choices)
    ):
        return Menu({each: (each.replace("_", " "),) for each in choices})
    lowest, highest = _bound(schema, "minimum", -math.inf), _bound(schema, "maximum", math.inf)
    match schema.get("type"):
        case "string":
            return Day() if schema.get("format") == "date" else OpenText()
        case "integer" if name in ("people", "guests", "party_size"):
            return Count(int(max(lowest, 0)), int(min(highest, Count.highest)), people=True)
        case "integer":
            return Whole(lowest, highest, words)
        case "number":
            return Number(lowest, highest, words)
        case "boolean":
            return YesNo(words)
        case "array" if isinstance(item := slot_for(name, schema.get("items")), Menu | Text | Number):
            return ListOf(item)
    return Structure()


def _without_null(schema: Any) -> Mapping[str, Any]:
    """An optional value is often written as "this or null"."""
    if not isinstance(schema, Mapping):
        return {}
    if isinstance(types := schema.get("type"), list):
        kinds = [{"type": each} for each in types]
    else:
        kinds = schema["anyOf"] if isinstance(schema.get("anyOf"), list) else []
    others = [kind for kind in kinds if isinstance(kind, Mapping) and kind.get("type") != "null"]
    return {**schema, **others[0]} if len(others) == 1 else schema


def _bound(schema: Mapping[str, Any], name: str, default: float) -> float:
    return schema[name] if isinstance(schema.get(name), int | float) else default
