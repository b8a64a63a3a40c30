"""A tool is a plain typed function. Its signature gives its schema and the check of its arguments."""

import inspect
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from agent.errors import AgentError
from agent.personas.desk import Desk
from agent.personas.menu import Menu
from agent.personas.slots import Count, Slot, Text

F = TypeVar("F", bound=Callable[..., Any])


def cued_by(*phrases: str) -> Callable[[F], F]:
    """Name the words that ask for this tool, which the small local model needs. Hosted models do not."""

    def mark(function: F) -> F:
        function.__dict__["cues"] = phrases
        return function

    return mark


@dataclass(frozen=True)
class Parameter:
    name: str
    slot: Slot
    required: bool


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""
        self.cues: tuple[str, ...] = getattr(function, "cues", (self.name.replace("_", " "),))
        self.parameters: list[Parameter] = []
        self._function = function
        self._desk_parameters: list[str] = []
        hints = typing.get_type_hints(function, include_extras=True)
        for name, parameter in inspect.signature(function).parameters.items():
            if hints.get(name) is Desk:
                self._desk_parameters.append(name)
            elif slot := _slot_of(hints.get(name)):
                self.parameters.append(Parameter(name, slot, parameter.default is parameter.empty))
            else:
                raise AgentError(
                    f"Give {name} of {self.name} a type: int, str, a Literal of texts, or a Slot."
                )

    @property
    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {parameter.name: parameter.slot.schema() for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.required],
        }

    def run(self, arguments: Mapping[str, Any], desk: Desk) -> Any:
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        checked: dict[str, Any] = dict.fromkeys(self._desk_parameters, desk)
        if unknown := given.keys() - {parameter.name for parameter in self.parameters}:
            raise AgentError(f"{self.name} takes no {min(unknown)[:40]}.")
        for parameter in self.parameters:
            if parameter.name in given:
                try:
                    checked[parameter.name] = parameter.slot.checked(given[parameter.name])
                except ValueError as wanted:
                    raise AgentError(f"The {parameter.name} must be {wanted}.") from None
            elif parameter.required:
                raise AgentError(f"{self.name} needs the {parameter.name}.")
        return self._function(**checked)


def _slot_of(hint: Any) -> Slot | None:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return next((mark for mark in arguments if isinstance(mark, Slot)), None) or _slot_of(arguments[0])
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and type(None) in arguments:
        return _slot_of(next(kind for kind in arguments if kind is not type(None)))
    if origin is Literal and all(isinstance(value, str) for value in arguments):
        return Menu(dict.fromkeys(arguments, ()))
    return Count() if hint is int else Text() if hint is str else None
