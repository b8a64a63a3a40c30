"""An argument that is a whole number."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar

from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.parties import growth_in, party_in
from agent.personas.slots.slot import Slot
from agent.personas.slots.times import DURATION, PEOPLE, times_in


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

    def mentions(self, text: str) -> list[Mention]:
        party = [party] if self.people and (party := party_in(text)) else []
        taken = party + [time for time in times_in(text) if time.sure]
        numbers = [
            Mention(int(number[0]), number.start(), number.end(), self._is_meant(text, number))
            for number in re.finditer(r"(?<![\d.:$])\d{1,9}(?!\d|[.:]\d|st|nd|rd|th|[号日月张])", text)
            if not any(other.start <= number.start() < other.end for other in taken)
            and not (self.people and re.match(DURATION, text[number.end() :]))
        ]
        # In "for four: my wife and I and the children" the number is the whole party.
        if party and any(number.sure and number.value >= party[0].value for number in numbers):
            return numbers
        return sorted(party + numbers, key=lambda mention: mention.start)

    def moved(self, text: str, current: Any) -> Mention | None:
        growth = growth_in(text) if self.people and current else None
        return growth and Mention(current + growth.value, growth.start, growth.end)

    def _is_meant(self, text: str, number: re.Match[str]) -> bool:
        led = re.search(
            r"(?:\b(?:for|of|make it|make that|we are|we're|be|seat|(?:up|down) to)"
            r"[ ,.]+(?:just |only )?|改成|改为)$",
            text[: number.start()],
        )
        if re.match(r"1 of (?:us|our|my|the)", text[number.start() :]):  # "one of us is vegan"
            return not self.people
        return not self.people or bool(led or re.match(f"(?!个[位座桌包靠]){PEOPLE}", text[number.end() :]))
