"""An argument that is a whole number."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.parties import growth_in, party_in
from agent.personas.slots.slot import Slot, counted
from agent.personas.slots.times import DURATION, PEOPLE, times_in

_NUMBER = re.compile(r"(?<![\d.:$#])(?P<number>\d{1,9})(?!\d|[.:]\d|st|nd|rd|th|[号日月张])")
_CORRECTS = re.compile(r"\b(?:no|sorry|actually)\W+$")  # then it may correct another number
_PEOPLE = re.compile(
    r"(?:\b(?:(?:for |we're |we are )?(?:a |our )?(?:party|group|family|total) of|(?<!for \d )for|we are"
    r"|we're|(?:we"
    r"|there)(?:'ll| will|(?:'re|'s| are| is) (?:going to|gonna)) be"
    r"|there(?:'s| is| are)|(?:it's|it is|it'll be)(?=.{2,9} of us)|seat|(?:we're |we are )?(?:up|down) to)"
    r"[ ,.]+(?:now |actually |just |only )*)?"
    rf"{_NUMBER.pattern}(?!{DURATION}| of (?!us)| (?:more|fewer|less|short)|(?<=\b1) of"
    rf"|个[位座桌包靠])(?:{PEOPLE})?"
    r"(?: in total| in all| altogether)?"
)


@dataclass(frozen=True, eq=False)
class Count(Slot):
    """A whole number. With `people`, only one that is said as a number of people, as in "for two"."""

    lowest: int = 0
    highest: int = 1_000_000
    people: bool = False
    names: ClassVar[tuple[str, ...]] = ("people", "guests", "party", "number", "group", "headcount", "人数")

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.lowest, "maximum": self.highest}

    def checked(self, value: Any) -> int:
        digits = normalised(str(value)).removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 12 and self.lowest <= int(digits) <= self.highest):
            raise ValueError(
                f"a number from {self.lowest} to {self.highest}", f"{self.lowest}到{self.highest}之间的数"
            )
        return int(digits)

    @property
    def chinese_words(self) -> list[str]:
        return [*counted("位", "人", "个人"), "大人", "小孩", "孩子"] if self.people else []

    def chinese_question(self) -> str | None:
        return "请问几位？" if self.people else None

    def mentions(self, text: str) -> list[Mention]:
        found = [party] if self.people and (party := party_in(text)) else []
        taken = found + [time for time in times_in(text) if time.sure]
        for said in (_PEOPLE if self.people else _NUMBER).finditer(text):
            is_bare = said[0] == said["number"] if self.people else _CORRECTS.search(text, 0, said.start())
            number = Mention(int(said["number"]), *said.span(), sure=not is_bare)
            if not any(other.start <= said.start("number") < other.end for other in taken):
                found.append(number)
        return sorted(found, key=lambda mention: mention.start)

    def moved(self, text: str, current: Any) -> Mention | None:
        growth = growth_in(text) if self.people and current else None
        return growth and Mention(current + growth.value, growth.start, growth.end)
