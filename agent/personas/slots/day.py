"""An argument that is a day."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from dateutil import parser

from agent.personas import clock
from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import Slot
from agent.personas.slots.times import direction_in

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
_AHEAD = {"day after tomorrow": 2, "tomorrow": 1, "tmrw": 1, "today": 0, "tonight": 0, "yesterday": -1}
_AHEAD |= {
    "this evening": 0,
    "this afternoon": 0,
    "大后天": 3,
    "后天": 2,
    "明天": 1,
    "明晚": 1,
    "今天": 0,
    "今晚": 0,
}
_FEASTS = {
    "christmas eve": "dec 24",
    "christmas": "dec 25",
    "new year's eve": "dec 31",
    "valentine's": "feb 14",
}
_MONTH = rf"(?:{'|'.join(f'{month[:3]}(?:{month[3:]})?' for month in _MONTHS).lower()}|sept)\b"
_NTH = rf"(?:(?:[23]0[ ])?(?:{'|'.join(_ORDINALS)})|thirtieth|\d\d?(?:st|nd|rd|th))\b"
_NUMBER = rf"(?:{_NTH}|\d\d?\b(?![:.]\d|[ ]?(?:[ap]m|people|o'clock)))"
_DAY = re.compile(
    rf"""
    (?P<iso>\d{{4}}-\d\d-\d\d)
    | (?:\b(?:{"|".join(_WEEKDAYS)}),?\ )?
      (?P<written>\b(?:the\ )?(?:{_NTH}|(?<!for\ )(?<!at\ )(?<![:.\d])\d\d?)
          \ (?:of\ )?{_MONTH}(?!\ {_NUMBER})(?:,?\ 20\d\d\b)?
        | \b{_MONTH}\ (?:the\ )?{_NUMBER}(?:,?\ 20\d\d\b)? | {"|".join(map(re.escape, _FEASTS))} )
    | (?P<month>\d\d?)月(?P<of_month>\d\d?)[日号]?
    | (?:\b(?:{"|".join(_WEEKDAYS)}),?\ )?
      (?P<nth>\b(?:the\ \d\d?(?:st|nd|rd|th)|(?<=on\ )the\ {_NTH})\b
          (?!\ (?:1|booking|table|floor))|\d\d?[日号])
    | (?P<ahead>{"|".join(map(re.escape, _AHEAD))}) | \bin\ (?P<days>\d\d?)\ days
    | (?P<week>a\ week\ (?:on|from)\ |next\ week,?\ (?:on\ )?)?
      \b(?P<weekday>{"|".join(_WEEKDAYS)}|(?:mon|tues?|weds?|thur?s?|fri|sat|sun)\b)
      (?P<next_week>\ (?:of\ )?next\ week)?
    | (?P<zh_week>下+个?)?(?:周|星期|礼拜)(?P<zh_weekday>[一二三四五六日天1-6])
    | (?P<vague>\bweekend\b|\bnext\ (?:week|month)\b|\b\d\d?/\d\d?(?:/\d+)?|周末|下周|下个月)
    """,
    re.VERBOSE,
)
_MOVE = re.compile(
    r"\b(?P<count>\d\d?|an?) (?P<unit>day|week)s?\b(?! (?:on|from))"
    r"|\bthe (?:(?P<next>next|following) (?P<next_unit>day|week)"
    r"|day (?:after|before)(?! tomorrow))\b|(?P<zh_count>\d\d?)个?(?P<zh_unit>天|周|星期)"
)


class Day(Slot):
    """Today or a later day, as an ISO date."""

    names = ("day", "date", "日期", "日子")

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "description": f"An ISO date. Today is {clock.today():%A, %Y-%m-%d}"}

    def checked(self, value: Any) -> str:
        days = [mention.value for mention in self.mentions(normalised(str(value)))]
        if len(days) != 1 or days[0] < clock.today().isoformat():
            raise ValueError("one exact day, from today on", "今天或以后的某一天")
        return str(days[0])

    def mentions(self, text: str) -> list[Mention]:
        """A day that is vague or impossible has an empty value, so that it is asked about."""
        found = []
        for said in _DAY.finditer(text):
            day = None
            with suppress(ValueError):
                day = _day_of(said, clock.today())
            found.append(Mention(day.isoformat() if day else "", *said.span()))
        return found

    def moved(self, text: str, current: Any) -> Mention | None:
        if not (move := _MOVE.search(text)) or not (direction := 1 if move["next"] else direction_in(text)):
            return None
        count, unit = (
            move["count"] or move["zh_count"] or "",
            move["unit"] or move["next_unit"] or move["zh_unit"],
        )
        days = (int(count) if count.isdigit() else 1) * (7 if unit in ("week", "周", "星期") else 1)
        day = date.fromisoformat(current) if current else clock.today()
        return Mention((day + timedelta(direction * days)).isoformat(), *move.span())

    @staticmethod
    def spoken(iso: str, language: str) -> str:
        day = date.fromisoformat(iso)
        if language == "zh":
            return f"{day.month}月{day.day}日周{'一二三四五六日'[day.weekday()]}"
        return f"{_WEEKDAYS[day.weekday()].title()}, {_MONTHS[day.month - 1]} {day.day}"


def _day_of(said: re.Match[str], today: date) -> date | None:
    if said["iso"]:
        return date.fromisoformat(said["iso"])
    if said["ahead"] or said["days"]:
        return today + timedelta(_AHEAD[said["ahead"]] if said["ahead"] else int(said["days"]))
    if said["weekday"] or said["zh_weekday"]:
        return _weekday_of(said, today)
    if said["nth"]:
        number = int(re.sub(r"\D", "", _with_numbers(said["nth"])))
        return next((day for day in (today + timedelta(n) for n in range(62)) if day.day == number), None)
    if said["vague"]:
        return None
    phrase = said["written"] or f"{_MONTHS[date(2000, int(said['month']), 1).month - 1]} {said['of_month']}"
    phrase = _with_numbers(_FEASTS.get(phrase, phrase))
    days = (
        parser.parse(phrase, default=datetime(today.year + years, 1, 1), fuzzy=True).date()
        for years in (0, 1)
    )
    return next((day for day in days if day >= today and re.search(rf"\b0?{day.day}(?!\d)", phrase)), None)


def _weekday_of(said: re.Match[str], today: date) -> date:
    """The coming Friday, also for "next Friday". The reply gives the date, for the user to correct."""
    if name := said["weekday"]:
        weekday = [day[:3] for day in _WEEKDAYS].index(name[:3])
    else:
        weekday = min("一二三四五六日天123456".index(said["zh_weekday"]) % 8, 6)
    if said["zh_week"] or said["next_week"] or (said["week"] or "").startswith("next"):
        return today + timedelta(7 * (said["zh_week"] or "下").count("下") + weekday - today.weekday())
    ahead = (weekday - today.weekday()) % 7
    return today + timedelta(
        ahead + 7 * bool(said["week"] or (not ahead and said.string[: said.start()].endswith("next ")))
    )


def _with_numbers(phrase: str) -> str:
    """Turns "20 first of may" into "21 of may"."""
    ordinals = {word: number for number, word in enumerate(_ORDINALS, 1)} | {"thirtieth": 30}
    pattern = rf"(?:([23]0) )?({'|'.join(ordinals)})"
    return re.sub(pattern, lambda said: str(int(said[1] or 0) + ordinals[said[2]]), phrase)
