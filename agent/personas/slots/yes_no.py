"""An argument that is true or false."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.personas.slots.mention import Mention, any_of
from agent.personas.slots.slot import Slot
from agent.text.words import has_chinese

_WRITTEN = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True, eq=False)
class YesNo(Slot):
    """One of `words` makes it true ("with primer"). Refusing one, or one of `opposites`, makes it false."""

    words: Sequence[str] = ()
    opposites: Sequence[str] = ()
    for_all: bool = False  # said once, it holds for every item, as "to go" does

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def checked(self, value: Any) -> bool:
        if (meant := _WRITTEN.get(str(value).strip().casefold())) is None:
            raise ValueError("true or false", "“是”或“否”")
        return meant

    @property
    def chinese_words(self) -> list[str]:
        return [word for word in (*self.words, *self.opposites) if has_chinese(word)]

    def chinese_question(self) -> str | None:
        return next((f"请问要{word}吗？" for word in self.words if has_chinese(word)), None)

    def mentions(self, text: str) -> list[Mention]:
        said = any_of([*self.words, *self.opposites]).finditer(text)
        return [Mention(not any_of(self.opposites).fullmatch(words[0]), *words.span()) for words in said]
