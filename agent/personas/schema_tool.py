"""A tool that is described by a JSON schema, where others are described by a function's signature."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agent.errors import AgentError
from agent.personas.desk import Desk
from agent.personas.slots import Day
from agent.personas.slots.from_schema import slot_for
from agent.personas.tools import Cues, Parameter, Tool

Call = Callable[..., Any]  # call(arguments=, desk=). It may be async


class SchemaTool(Tool):
    """`call` and `expected` take `arguments`, a dict, and `desk`. A hosted model gets `schema` unchanged.

    `examples` are sentences that ask for it, in which "{city}" stands for the value of the parameter `city`.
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
        simulated: bool = False,
    ) -> None:
        self.name, self.description, self.read_only = name, description, read_only
        self.expected, self.examples, self.simulated = expected, examples, simulated
        self._schema, self._function = dict(schema), call
        self.parameters = [
            Parameter(key, slot_for(key, each), key in schema.get("required", ()))
            for key, each in schema.get("properties", {}).items()
        ]
        self.cues = Cues([name.replace("_", " ")])

    @property
    def creates(self) -> bool:
        """It keeps no rows, so it never changes or cancels one."""
        return True

    @property
    def schema(self) -> dict[str, Any]:
        return self._schema

    def run(self, arguments: Mapping[str, Any], desk: Desk) -> Any:
        return self._function(**self.checked(arguments, desk))

    def checked(self, arguments: Mapping[str, Any], desk: Desk) -> dict[str, Any]:
        """An argument that the schema does not name is passed on, as JSON schemas allow by default."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for parameter in self.parameters:
            if parameter.required and parameter.name not in given:
                raise AgentError(f"{self.name} needs the {parameter.name}.")
            if parameter.name in given and not isinstance(parameter.slot, Day):  # a Day refuses the past
                try:
                    given[parameter.name] = parameter.slot.accepted(given[parameter.name])
                except ValueError as wanted:
                    en, zh = wanted.args
                    raise AgentError(
                        desk.say(f"The {parameter.name} must be {en}.", f"只能是{zh}。")
                    ) from None
        return {"arguments": given, "desk": desk}
