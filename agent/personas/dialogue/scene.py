"""What has happened before a message: the rows that stand, and the last act."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.personas.desk import Record, Write
from agent.personas.dialogue.acts import ActReader
from agent.personas.tools import Tool
from agent.text.chat import ToolCall


@dataclass(frozen=True)
class Scene:
    reader: ActReader
    rows: Sequence[Record] = ()  # the one that was written last is at the end
    writes: Sequence[Write] = ()  # this conversation's
    last_calls: Sequence[ToolCall] = ()  # of the last turn that acted
    in_focus: bool = False  # the talk is still about that act, so "it" means its row

    @property
    def last_writes(self) -> Sequence[Write]:
        return self.writes[-len(self.last_calls) :] if self.last_calls else ()

    def of(self, tool: Tool) -> list[Record]:
        return [row for row in self.rows if tool.cues.about and row.kind == tool.cues.about.kind]

    def own(self, tool: Tool) -> list[Record]:
        """Those of this conversation."""
        return [row for row in self.of(tool) if any(row.number == w.after.number for w in self.writes)]

    def sibling(self, tool: Tool, role: str) -> Tool | None:
        """The tool with this role for the same kind of row."""
        alike = (other for other in self.reader.acting if other.cues.about is tool.cues.about)
        return next((other for other in alike if other.role == role), None)
