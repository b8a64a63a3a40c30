"""The messages and tool calls that really happened. A draft never adds to them."""

from dataclasses import dataclass

from agent.text.chat import STILL_RUNNING, Message, ToolCall


@dataclass(eq=False)
class ToolRun:
    id: int
    call: ToolCall
    deadline_ms: int
    result: Message | None = None  # set early, as a failure, when the deadline passes
    running: bool = True
    outcome_heard: bool = False

    def messages(self, call: ToolCall | None = None) -> list[Message]:
        asked = Message("assistant", "", call=call or self.call)
        return [asked, self.result or Message("tool", STILL_RUNNING)]


class History:
    def __init__(self) -> None:
        self.revision = 0
        self._lines: list[Message | tuple[ToolRun, ToolCall | None]] = []
        self._messages: tuple[Message, ...] = ()

    @property
    def last_line(self) -> str:
        """What the agent has said since the user last spoke."""
        for line in reversed(self._lines):
            if isinstance(line, Message) and line.role != "system":
                return line.text if line.role == "assistant" else ""
        return ""

    def add(self, line: Message | ToolRun, call: ToolCall | None = None) -> None:
        """Equal calls can share a run, but each has its own `extra`. So a run is added with its `call`."""
        self._lines.append(line if isinstance(line, Message) else (line, call))
        self._change()

    def take_back_turn(self) -> None:
        """Forget the user's last message, because it turned out to go on."""
        roles = [line.role if isinstance(line, Message) else "tool" for line in self._lines]
        del self._lines[-1 - roles[::-1].index("user")]
        self._change()

    def set_result(self, run: ToolRun, result: Message) -> None:
        run.result = result
        self._change()

    def messages(self) -> tuple[Message, ...]:
        return self._messages

    def _change(self) -> None:
        lines = ([line] if isinstance(line, Message) else line[0].messages(line[1]) for line in self._lines)
        self._messages = tuple(message for messages in lines for message in messages)
        self.revision += 1
