"""What a language model reads and writes."""

from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["system", "user", "assistant", "tool"]
STILL_RUNNING = "still running"  # a call's result until the real one comes


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    # The engine's own notes, which it gets back with the history. They are never logged.
    extra: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Message:
    """One line of the history. An assistant line with a `call` is followed by that call's `tool` line."""

    role: Role
    text: str
    call: ToolCall | None = None
    failed: bool = False  # for a tool line: the text is an error, not a result
    example: bool = False  # an example in the prompt, not a part of the conversation
    row: int | None = None  # of a tool line: the number of the row that the tool wrote
