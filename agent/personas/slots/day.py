"""An argument that is a day."""

import re
from datetime import date, timedelta
from typing import Any

from agent.personas import clock
from agent.personas.slots.days import MONTHS, WEEKDAYS, days_in
from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import Slot, counted
from agent.personas.slots.times import shift_in

_LENGTH = re.compile(r"(?P<count>\d\d?|\ban?) ?个?(?:(?P<week>weeks?|周|星期)|days?|天)")
_NEAR_DAYS = ("今天", "今晚", "明天", "明晚", "后天", "这周", "下周", "这个月", "下个月")
_NEXT = re.compile(
    r"\bthe (?:next|following) (?:day|week)\b|(?<=time )next week|\bthe (?:day|night|week) (?:after"
    r"|before)\W*$"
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

    @property
    def chinese_words(self) -> list[str]:
        weekdays = [week + day for week in ("周", "星期", "礼拜") for day in "一二三四五六日天"]
        return [*_NEAR_DAYS, *weekdays, *counted("月", "号")]

    def chinese_question(self) -> str:
        return "请问哪一天？"

    def mentions(self, text: str) -> list[Mention]:
        return days_in(text)

    def moved(self, text: str, current: Any) -> Mention | None:
        day = date.fromisoformat(current) if current and self.fits(current) else clock.today()
        if (length := _LENGTH.search(text)) and (shift := shift_in(text, length)):
            days = shift.value * (int(length["count"]) if length["count"].isdigit() else 1)
            return Mention(str(day + timedelta(days * (7 if length["week"] else 1))), shift.start, shift.end)
        if said := _NEXT.search(text):
            days = (-1 if "before" in said[0] else 1) * (7 if "week" in said[0] else 1)
            return Mention(str(day + timedelta(days)), *said.span())
        # For a booking that is weeks away, "make it Saturday" means the Saturday nearest to it.
        weekdays = [
            m for m in days_in(text) if re.fullmatch(r"[a-z]+day|(?:周|星期).", text[m.start : m.end])
        ]
        if (day - clock.today()).days > 6 and weekdays and "today" not in text and weekdays[-1].value:
            days = (date.fromisoformat(weekdays[-1].value).weekday() - day.weekday() + 3) % 7 - 3
            return Mention(str(day + timedelta(days)), weekdays[-1].start, weekdays[-1].end)
        return None

    @staticmethod
    def spoken(iso: str, language: str) -> str:
        day = date.fromisoformat(iso)
        if language == "zh":
            return f"{day.month}月{day.day}日周{'一二三四五六日'[day.weekday()]}"
        return f"{WEEKDAYS[day.weekday()].title()}, {MONTHS[day.month - 1].title()} {day.day}"
