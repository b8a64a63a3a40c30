"""Kinds of tool argument. Each can check a value, and find the values that a user really said."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agent.text.numbers import with_digits


@dataclass(frozen=True)
class Mention:
    value: Any
    start: int  # in the normalised text
    end: int
    sure: bool = True  # otherwise it counts only as the answer to a question about this slot


def normalised(text: str) -> str:
    """Lower case, with numbers as digits."""
    text = re.sub(r"(?<=\w)-(?=[a-z])", " ", text.casefold().replace("’", "'"))
    text = with_digits(re.sub(r"(?<![a-z])([ap])(?:\. ?| )m\b\.?", r"\1m", text))
    return re.sub(r"(?<=\d) oh? (?=\d\b)", ":0", text)  # seven oh five


@dataclass(frozen=True, kw_only=True, eq=False)  # hashed by identity, as Annotated needs
class Slot(ABC):
    ask: Mapping[str, str] = field(default_factory=dict)  # the question for a missing value, by language

    @abstractmethod
    def schema(self) -> dict[str, Any]: ...

    @abstractmethod
    def checked(self, value: Any) -> Any:
        """The value as the tool gets it. A ValueError says what it must be, in English and in Chinese."""

    @abstractmethod
    def mentions(self, text: str) -> list[Mention]: ...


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


_TIME = re.compile(
    r"""
    (?P<noon>\bnoon\b|\bmidday\b)
    | (?P<lead>\bat\ |\baround\ |\babout\ |\bby\ )?
      (?P<day_part>早上|上午|中午|下午|傍晚|晚上|今晚|明晚)?\ ?
      (?:(?P<fraction>half\ past|quarter\ past|quarter\ to)\ )?
      (?<![\d:.$])(?P<hour>2[0-3]|[01]?\d)(?:(?P<mark>[:.\ ])?(?P<minute>[0-5]\d))?(?!\d)\ ?
      (?: (?P<dian>[点點])(?:(?P<half>半)|(?P<quarters>[13])刻|(?P<fen>[0-5]?\d)(?![\d个位人])分?)?
        | (?P<oclock>o'?\ ?clock\ ?)?
          (?P<half_day>[ap]m\b|in\ the\ (?:morning|afternoon|evening)|tonight|this\ evening)? )
    """,
    re.VERBOSE,
)
_PEOPLE = r" ?(?:people|persons?|guests?|adults?|of us|个|位|人)"
_DURATION = r" ?(?:second|sec\b|moment|minute|hour|分钟|个?小时|秒)"
_FAMILY = re.compile(
    r"(\d{1,3}) ?(?:adults?|个大人)[ ,，]*(?:and |和)?(\d{1,3}) ?(?:child|kid|个小孩|个孩子)"
)
_MINUTES_PAST = {"half past": 30, "quarter past": 15, "quarter to": -15}


class ClockTime(Slot):
    """A time of day, as "8 pm" or "7:30 pm". Where the user did not say which half of the day, as "8:00"."""

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "description": "A time of day, such as 8 pm or 7:30 pm"}

    def checked(self, value: Any) -> str:
        found = self.mentions(normalised(str(value)))
        if len(found) != 1:
            raise ValueError("a time of day", "一个时间")
        return str(found[0].value)

    def mentions(self, text: str) -> list[Mention]:
        found = []
        for time in _TIME.finditer(text):
            marks = time.group("noon", "lead", "day_part", "fraction", "dian", "oclock", "half_day")
            # "For four tonight" is a number of people, and "by 15 minutes" a length of time.
            party = text[: time.start("hour")].endswith("for ") and time["half_day"] in (
                "tonight",
                "this evening",
            )
            if not (party and not time["minute"]) and not re.match(
                f"{_PEOPLE}|{_DURATION}", text[time.end() :]
            ):
                found.append(
                    Mention(_time_of(time), time.start(), time.end(), any(marks) or time["mark"] == ":")
                )
        return found

    @staticmethod
    def in_chinese(time: str) -> str:
        clock, _, half_day = time.partition(" ")
        hour, _, minute = clock.partition(":")
        afternoon = "中午" if hour == "12" else "下午" if int(hour) < 6 else "晚上"
        part = {"am": "上午", "pm": afternoon, "": ""}[half_day]
        return f"{part}{hour}点{f'{int(minute)}分' if int(minute or 0) else ''}"


def _time_of(time: re.Match[str]) -> str:
    if time["noon"]:
        return "12 pm"
    minutes = (
        int(time["minute"] or time["fen"] or 0) + 30 * bool(time["half"]) + 15 * int(time["quarters"] or 0)
    )
    hour, minute = divmod(60 * int(time["hour"]) + minutes + _MINUTES_PAST.get(time["fraction"], 0), 60)
    said = time["half_day"] or time["day_part"]
    if not said and 1 <= int(time["hour"]) <= 12:
        return f"{hour % 12 or 12}:{minute:02}"
    morning = (
        said in ("am", "in the morning", "早上", "上午") or (said == "中午" and hour == 11)
        if said
        else hour < 12
    )
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if morning else 'pm'}"


@dataclass(frozen=True, eq=False)
class Count(Slot):
    """A whole number. With `people`, only one that is said as a number of people, as in "for two"."""

    lowest: int = 0
    highest: int = 1_000_000
    people: bool = False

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
        if self.people and (family := _FAMILY.search(text)):
            return [Mention(int(family[1]) + int(family[2]), *family.span())]
        times = [time for time in ClockTime().mentions(text) if time.sure]
        return [
            Mention(int(number[0]), number.start(), number.end(), self._is_meant(text, number))
            for number in re.finditer(r"(?<![\d.:$])\d{1,9}(?!\d|[.:]\d|st|nd|rd|th|[号日月])", text)
            if not any(time.start <= number.start() < time.end for time in times)
            and not (self.people and re.match(_DURATION, text[number.end() :]))
        ]

    def _is_meant(self, text: str, number: re.Match[str]) -> bool:
        led = re.search(
            r"(?:\b(?:for|of|make it|make that|we are|we're|be|it to)[ ,.]+|改成|改为)$",
            text[: number.start()],
        )
        return not self.people or bool(led or re.match(f"(?!个[位座桌包靠]){_PEOPLE}", text[number.end() :]))
