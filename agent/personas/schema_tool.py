"""A tool that is described by a JSON schema, where others are described by a function's signature."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from agent.errors import AgentError
from agent.personas.desk import Desk
from agent.personas.keywords import NAME, PLACEHOLDER, keywords, name_words
from agent.personas.slots import Count, Day, Menu, Number
from agent.personas.slots.from_schema import slot_for
from agent.personas.tools import Cues, Parameter, Tool

Call = Callable[..., Any]  # call(arguments=, desk=). It may be async


class SchemaTool(Tool):
    """`call` and `expected` take `arguments`, a dict, and `desk`. A hosted model gets `schema` unchanged.

    `examples` are sentences that ask for it, in which "{city}" stands for the value of the parameter `city`.
    `ask` has the question for a missing value, by parameter and language. Both are for the local model.
    """

    waits = False

    def __init__(
        self,
        name: str,
        description: str,
        schema: Mapping[str, Any],
        call: Call,
        *,
        read_only: bool = False,
        expected: Call | None = None,
        examples: Sequence[str] = (),
        ask: Mapping[str, Mapping[str, str]] | None = None,
        simulated: bool = False,
    ) -> None:
        self.name, self.description, self.read_only = name, description, read_only
        self.expected, self.examples, self.simulated = expected, examples, simulated
        self._schema, self._function = dict(schema), call
        self.parameters = [
            Parameter(
                key,
                replace(slot_for(key, each), ask=(ask or {}).get(key, {})),
                key in schema.get("required", ()),
            )
            for key, each in schema.get("properties", {}).items()
        ]
        self.cues = self._cues_among(())

    @cached_property
    def keywords(self) -> set[str]:
        """Those of its description and examples. A name among them is a value, and so it is left out."""
        return keywords(NAME.sub(" ", text) for text in (self.description.partition("\n")[0], *self.examples))

    def among(self, tools: Sequence[Tool]) -> "SchemaTool":
        """A copy whose cues tell it from the persona's other tools."""
        twin = copy(self)
        twin.cues = self._cues_among([tool for tool in tools if tool is not self])
        return twin

    def _cues_among(self, others: Sequence[Tool]) -> Cues:
        """A word of its name asks for it, unless another tool has that word. Its other words only hint."""
        own = keywords(name_words(self.name))
        shared = keywords(word for tool in others for word in (*name_words(tool.name), *tool.cues.examples))
        named = keywords(word for each in self.parameters for word in name_words(each.name))
        hints = own | (self.keywords - named)
        examples = [PLACEHOLDER.sub(self._sample, text) for text in self.examples]
        return Cues(sorted(own - shared), sorted(hints), examples=examples)

    def _sample(self, placeholder: re.Match[str]) -> str:
        """A value that its slot would find, so that the example stands for every value."""
        slot = next((each.slot for each in self.parameters if each.name == placeholder[1]), None)
        if isinstance(slot, Menu):
            return next(iter(slot.items))
        return "2" if isinstance(slot, Number | Count) else "today" if isinstance(slot, Day) else "…"

    @property
    def creates(self) -> bool:
        """It keeps no rows, so it never changes or cancels one."""
        return True

    @property
    def schema(self) -> dict[str, Any]:
        return self._schema

    def checked(self, arguments: Mapping[str, Any], desk: Desk) -> dict[str, Any]:
        """An argument that the schema does not name is passed on, as JSON schemas allow by default."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for parameter in self.parameters:
            if parameter.required and parameter.name not in given:
                raise AgentError(f"{self.name} needs the {parameter.name}.")
            if parameter.name in given and not isinstance(parameter.slot, Day):  # a Day refuses the past
                given[parameter.name] = parameter.accepted(given[parameter.name], desk)
        return {"arguments": given, "desk": desk}


@lru_cache(maxsize=256)  # the same tools give the same copies, whose examples are learnt once
def told_apart(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    return tuple(tool.among(tools) if isinstance(tool, SchemaTool) else tool for tool in tools)
