"""Kinds of tool argument. Each can check a value, and find the values that a user really said."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from agent.personas.intents.mention import Mention as Mention
from agent.personas.intents.mention import normalised as normalised
from agent.personas.intents.parties import growth_in, party_in
from agent.personas.intents.times import DURATION, PEOPLE, minutes_of, move_in, times_in, written


@dataclass(frozen=True, kw_only=True, eq=False)  # hashed by identity, as Annotated needs
class Slot(ABC):
    ask: Mapping[str, str] = field(default_factory=dict)  # the question for a missing value, by language
    names: ClassVar[tuple[str, ...]] = ()  # what users call it, as in "change the date"

    @abstractmethod
    def schema(self) -> dict[str, Any]: ...

    @abstractmethod
    def checked(self, value: Any) -> Any:
        """The value as the tool gets it. A ValueError says what it must be, in English and in Chinese."""

    @abstractmethod
    def mentions(self, text: str) -> list[Mention]: ...

    def moved(self, text: str, current: Any) -> Mention | None:
        """The new value, if `text` gives it relative to the current one: "an hour later", "one more"."""
        return None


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


@dataclass(frozen=True, eq=False)
class ClockTime(Slot):
    """A time of day, as "8 pm" or "7:30 pm". Where the user did not say which half of the day, as "8:00".

    With opening `hours`, such as ("12 pm", "10 pm"), it must lie within them. They decide am or pm.
    """

    hours: tuple[str, str] | None = None
    names = ("time", "时间")

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "description": "A time of day, such as 8 pm or 7:30 pm"}

    def checked(self, value: Any) -> str:
        found = self.mentions(normalised(str(value)))
        if len(found) != 1:
            raise ValueError("a time of day", "一个时间")
        if not self.hours:
            return str(found[0].value)
        opens, closes = (minutes_of(time)[0] for time in self.hours)
        for minutes in minutes_of(found[0].value):
            if opens <= minutes <= closes or closes < opens <= minutes or minutes <= closes < opens:
                return written(minutes)
        raise ValueError(
            "between {} and {}, when we are open".format(*self.hours),
            "营业时间，{}到{}".format(*map(self.in_chinese, self.hours)),
        )

    def mentions(self, text: str) -> list[Mention]:
        return times_in(text)

    def moved(self, text: str, current: Any) -> Mention | None:
        move = move_in(text) if current else None
        return move and Mention(written(minutes_of(current)[0] + move.value), move.start, move.end)

    @staticmethod
    def in_chinese(time: str) -> str:
        clock, _, half_day = time.partition(" ")
        hour, _, minute = clock.partition(":")
        afternoon = "中午" if hour == "12" else "下午" if int(hour) < 6 else "晚上"
        part = {"am": "上午", "pm": afternoon, "": ""}[half_day]
        return f"{part}{hour}点{f'{int(minute)}分' if int(minute or 0) else ''}"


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
