"""An argument that says how many of an item."""

import re
from dataclasses import dataclass

from agent.personas.slots.count import Count
from agent.personas.slots.mention import Mention
from agent.personas.slots.slot import counted

_IN_WORDS = {"a couple of": 2, "a couple": 2, "a pair of": 2, "half a dozen": 6, "a dozen": 12}
_NUMBER = re.compile(rf"(?<![\d.:$])\d{{1,9}}(?![\d.:]?\d|st\b|nd\b|rd\b|th\b)|{'|'.join(_IN_WORDS)}")


@dataclass(frozen=True, eq=False)
class Quantity(Count):
    """A tool that has one takes several items from a sentence, with a call for each."""

    lowest: int = 1
    highest: int = 20
    names = ("quantity", "数量")

    @property
    def chinese_words(self) -> list[str]:
        return counted("杯", "份")

    def chinese_question(self) -> str:
        return "请问要几份？"

    def mentions(self, text: str) -> list[Mention]:
        """None is sure, because only its place beside an item shows that a number counts that item."""
        return [
            Mention(_IN_WORDS.get(number[0]) or int(number[0]), *number.span(), sure=False)
            for number in _NUMBER.finditer(text)
        ]
