"""A tool is a plain typed function. Its signature gives its schema and the check of its arguments."""

import inspect
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from agent.errors import AgentError
from agent.personas.desk import Desk
from agent.personas.slots import Count, ListOf, Menu, Number, Quantity, RowOf, Slot, Text, YesNo
from agent.personas.slots.slot import NONE

F = TypeVar("F", bound=Callable[..., Any])
_PLAIN_SLOTS: dict[type, Callable[[], Slot]] = {int: Count, float: Number, bool: YesNo, str: Text}


@dataclass(frozen=True)
class Cues:
    """How people ask for a tool. The small local model needs to be told, and hosted models do not."""

    verbs: Sequence[str]
    nouns: Sequence[str] = ()
    ask: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[str] = ()
    hints: Sequence[str] = ()
    about: RowOf | None = None

    def __call__(self, function: F) -> F:
        function.__dict__["cues"] = self
        return function


def requested_by(
    examples: Sequence[str],
    *,
    hints: Sequence[str] = (),
    ask: Mapping[str, str] | None = None,
    about: RowOf | None = None,
) -> Callable[[F], F]:
    """`examples` are sentences that ask for this tool. After one like the `hints`, the agent asks first.

    `ask` is that question, by language. `about` is the kind of row that the tool adds, changes or cancels,
    and a {} in `ask` stands for such a row.
    """
    return Cues((), (), ask or {}, examples, hints, about)


def cued_by(*verbs: str, nouns: Sequence[str] = (), ask: Mapping[str, str] | None = None) -> Callable[[F], F]:
    """Without examples: the tool is wanted when one of `verbs` is said. `nouns` only hint at it."""
    return Cues(verbs, nouns, ask or {})


def read_only(function: F) -> F:
    """Marks a tool that changes nothing. It runs as soon as a hidden draft asks for it."""
    function.__dict__["read_only"] = True
    return function


def waits(function: F) -> F:
    """For a read whose result depends on the end of the turn. Like an act, it runs after confirmation."""
    function.__dict__["waits"] = True
    return function


def expects(result: Callable[..., Any]) -> Callable[[F], F]:
    """`result` is a pure function of the tool's arguments. It gives what the tool will probably return.

    The reply is drafted on that. If the tool has a `Desk`, the function gets one with a copy of the records.
    """

    def mark(function: F) -> F:
        function.__dict__["expected"] = result
        return function

    return mark


def rehearsed(function: F) -> F:
    """For a tool whose only effect is on its records: with a copy of them, it is its own pure function."""
    return expects(function)(function)


@dataclass(frozen=True)
class Parameter:
    name: str
    slot: Slot
    required: bool

    @property
    def absent(self) -> Any:
        """The value that leaves it out of a row."""
        return False if isinstance(self.slot, YesNo) else 1 if isinstance(self.slot, Quantity) else NONE

    def accepted(self, value: Any, desk: Desk) -> Any:
        try:
            return self.slot.accepted(value)
        except ValueError as wanted:
            en, zh = wanted.args
            raise AgentError(desk.say(f"The {self.name} must be {en}.", f"只能是{zh}。")) from None

    def canonical(self, value: Any) -> Any:
        """As the tool would get it. A value that the tool would refuse stays as it is."""
        return self.slot.accepted(value) if value is not None and self.slot.fits(value) else value


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""
        self.cues: Cues = getattr(function, "cues", Cues([self.name.replace("_", " ")]))
        self.read_only: bool = getattr(function, "read_only", False)
        self.waits: bool = getattr(function, "waits", False)
        self.expected: Callable[..., Any] | None = getattr(function, "expected", None)
        self.parameters: list[Parameter] = []
        self._function = function
        self._desk_parameters: list[str] = []
        hints = typing.get_type_hints(function, include_extras=True)
        for name, parameter in inspect.signature(function).parameters.items():
            if hints.get(name) is Desk:
                self._desk_parameters.append(name)
            elif slot := _slot_of(hints.get(name)):
                if isinstance(slot, Number | YesNo) and not slot.words:
                    slot = replace(slot, words=(name.replace("_", " "),))
                self.parameters.append(Parameter(name, slot, parameter.default is parameter.empty))
            else:
                raise AgentError(
                    f"Give {name} of {self.name} a type: str, int, float, bool, a Literal of texts, a Slot, "
                    "or a list of one of these but bool."
                )

    @cached_property
    def spoken_parameters(self) -> list[Parameter]:
        """Those that take a value from the user's words."""
        return [parameter for parameter in self.parameters if not isinstance(parameter.slot, RowOf)]

    @property
    def creates(self) -> bool:
        return any(parameter.required for parameter in self.parameters)

    @property
    def amends(self) -> bool:
        """All of its parameters are optional, as when it changes something that exists."""
        return bool(self.spoken_parameters) and not self.creates

    @property
    def role(self) -> Literal["create", "change", "cancel"]:
        """A tool that takes no values and is about no row only does its one thing, as a creation does."""
        cancels = self.cues.about or self.name.startswith("cancel")
        return "change" if self.amends else "cancel" if cancels and not self.creates else "create"

    @cached_property
    def quantity(self) -> Parameter | None:
        """It counts the first parameter, which is the item."""
        return next((each for each in self.parameters if isinstance(each.slot, Quantity)), None)

    @property
    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {parameter.name: parameter.slot.schema() for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.required],
        }

    def run(self, arguments: Mapping[str, Any], desk: Desk) -> Any:
        return self._function(**self.checked(arguments, desk))

    def checked(self, arguments: Mapping[str, Any], desk: Desk) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        checked: dict[str, Any] = dict.fromkeys(self._desk_parameters, desk)
        if unknown := given.keys() - {parameter.name for parameter in self.parameters}:
            raise AgentError(f"{self.name} takes no {min(unknown)[:40]}.")
        for parameter in self.parameters:
            if parameter.name in given:
                checked[parameter.name] = parameter.accepted(given[parameter.name], desk)
            elif parameter.required:
                raise AgentError(f"{self.name} needs the {parameter.name}.")
        return checked


def _slot_of(hint: Any) -> Slot | None:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return next((mark for mark in arguments if isinstance(mark, Slot)), None) or _slot_of(arguments[0])
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and type(None) in arguments:
        return _slot_of(next(kind for kind in arguments if kind is not type(None)))
    if origin is Literal and all(isinstance(value, str) for value in arguments):
        return Menu(dict.fromkeys(arguments, ()))
    if list in (hint, origin):
        item = _slot_of(arguments[0]) if arguments else Text()
        return None if item is None or isinstance(item, ListOf | YesNo) else ListOf(item)
    return next((slot() for kind, slot in _PLAIN_SLOTS.items() if hint is kind), None)
