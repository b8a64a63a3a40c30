"""An argument that says which of the user's rows a tool is about."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent.errors import AgentError
from agent.personas.desk import Desk, Record
from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import Slot


@dataclass(frozen=True, eq=False)
class RowOf(Slot):
    """`describe` puts a row's details into words, in a language: "a table for 2 at 8 pm"."""

    kind: str
    describe: Callable[[dict[str, Any], str], str]

    def schema(self) -> dict[str, Any]:
        wanted = f"Words that tell this {self.kind} from the user's others. Leave it out for the latest"
        return {"type": "string", "description": wanted}

    def checked(self, value: Any) -> str:
        return str(value)

    def mentions(self, text: str) -> list[Mention]:
        return []  # the local model names a row by its number, as "#12"

    def find(self, desk: Desk, which: str | None) -> Record | None:
        if not which:
            return desk.records.latest(self.kind)
        rows, words = desk.rows(self.kind), set(normalised(which).split()) - {"the", self.kind}
        fitting = [row for row in rows if words <= self._words_for(row, desk.language)]
        if rows and len(fitting) != 1:
            choices = "; ".join(self.describe(row.details, desk.language) for row in rows)
            raise AgentError(desk.say(f"Which do you mean: {choices}?", f"您指的是哪一个：{choices}？"))
        return fitting[0] if fitting else None

    def _words_for(self, row: Record, language: str) -> set[str]:
        text = " ".join(
            [f"#{row.number}", self.describe(row.details, language), *map(str, row.details.values())]
        )
        return set(normalised(text).replace(",", " ").replace("，", " ").split())
