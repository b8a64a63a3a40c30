"""An argument that is free text."""

from typing import Any

from agent.personas.slots.mention import Mention
from agent.personas.slots.slot import Slot


class Text(Slot):
    """Free text. The local model asks for it, and takes the whole answer."""

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def checked(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError("text", "文字")
        return value

    def mentions(self, text: str) -> list[Mention]:
        return [Mention(text.strip(" .!?。！？"), 0, len(text), sure=False)]
