"""An argument that is a list of values of one kind."""

import re
from dataclasses import dataclass, replace
from typing import Any

from agent.personas.slots.mention import Mention
from agent.personas.slots.menu import Menu
from agent.personas.slots.slot import Slot
from agent.personas.slots.text import Text

MOST_ITEMS = 100
_ITEM = re.compile(r"(?P<item>.*?)(?:\band\b|[,;，；、和]|$)")


@dataclass(frozen=True, eq=False)
class ListOf(Slot):
    item: Slot

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.schema(), "maxItems": MOST_ITEMS}

    def checked(self, value: Any) -> list[Any]:
        if not isinstance(value, list) or len(value) > MOST_ITEMS:
            raise ValueError(f"a list of at most {MOST_ITEMS} items", f"不超过{MOST_ITEMS}项的列表")
        try:
            return [self.item.checked(item) for item in value]
        except ValueError as wanted:
            en, zh = wanted.args
            raise ValueError(f"a list in which each item is {en}", f"列表，每一项都是{zh}") from None

    @property
    def chinese_words(self) -> list[str]:
        return list(self.item.chinese_words)

    def chinese_question(self) -> str | None:
        return self.item.chinese_question() if isinstance(self.item, Menu) else None

    def mentions(self, text: str) -> list[Mention]:
        """One mention for each item. Items that are not from a menu count only in answer to a question."""
        if isinstance(self.item, Menu):
            return self.item.mentions(text)
        if not isinstance(self.item, Text):
            return [replace(mention, sure=False) for mention in self.item.mentions(text)]
        parts = ((self.item.mentions(part["item"])[0].value, part) for part in _ITEM.finditer(text))
        return [Mention(words, *part.span("item"), sure=False) for words, part in parts if words]
