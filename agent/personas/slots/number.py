"""An argument that is a number, whole or not."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.personas.slots.mention import Mention, any_of, normalised
from agent.personas.slots.slot import Slot
from agent.text.words import has_chinese

_NUMBER = re.compile(
    r"""
    (?<![\d.:/])(?<!\d,)(?P<minus>(?<![a-z])-|\bminus\ |\bnegative\ |负|零下|0下)?
    (?P<whole>\d{1,3}(?:,\d{3})+|\d+|(?=\.\d)|(?=\bpoint\ \d))
    (?: \.(?P<decimals>\d+) | (?:\ ?point\ |点)(?P<spoken>\d+(?:\ \d\b)*) | (?P<half>\ and\ a\ half) )?
    (?!\d|[.:/,]\d|st\b|nd\b|rd\b|th\b)
    """,
    re.VERBOSE,
)
# Spoken numbers are read only below a hundred. A part of a larger one must not be taken as a number.
_LARGE = re.compile(r"[\d.]* ?(?:(?:hundred|thousand|million|billion|[百千万亿])(?: and)? ?[\d.]* ?)+")
_LINK = re.compile(r" ?(?:is|of|to|at|[是为到:：])? ?")


@dataclass(frozen=True, eq=False)
class Number(Slot):
    """`words` are said beside it, as in "2.5 litres". They tell it from the tool's other numbers."""

    lowest: float = -math.inf
    highest: float = math.inf
    words: Sequence[str] = ()

    def schema(self) -> dict[str, Any]:
        bounds = {"minimum": self.lowest, "maximum": self.highest}
        return {"type": "number"} | {name: bound for name, bound in bounds.items() if math.isfinite(bound)}

    def checked(self, value: Any) -> float:
        try:
            number = float(normalised(str(value)))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError("a number", "一个数")
        if number < self.lowest:
            raise ValueError(f"at least {self.lowest:g}", f"不小于{self.lowest:g}的数")
        if number > self.highest:
            raise ValueError(f"at most {self.highest:g}", f"不大于{self.highest:g}的数")
        return number

    def chinese_question(self) -> str | None:
        return next((f"请问{word}是多少？" for word in self.words if has_chinese(word)), None)

    def mentions(self, text: str) -> list[Mention]:
        words = any_of(form for word in self.words for form in (word, word.removesuffix("s")))
        names, large = ([each.span() for each in pattern.finditer(text)] for pattern in (words, _LARGE))
        found: list[Mention] = []
        for number in _NUMBER.finditer(text):
            start, end = number.span()
            in_large = any(first < end and start < last for first, last in large)
            if not in_large and any(number.group("whole", "decimals", "spoken")):
                edges = [at for name in names if _is_beside(number, *name) for at in name]
                found.append(
                    Mention(_value_of(number), min([start, *edges]), max([end, *edges]), bool(edges))
                )
        return found


def _value_of(number: re.Match[str]) -> float:
    decimals = (
        number["decimals"] or (number["spoken"] or "").replace(" ", "") or ("5" if number["half"] else "0")
    )
    return float(f"{'-' if number['minus'] else ''}{number['whole'].replace(',', '')}.{decimals}")


def _is_beside(number: re.Match[str], start: int, end: int) -> bool:
    text = number.string
    if start >= number.end():
        return not text[number.end() : start].strip()
    # In "2.5 litres 3 coats" the word already has its number.
    return bool(_LINK.fullmatch(text[end : number.start()])) and not text[:start].rstrip()[-1:].isdigit()
