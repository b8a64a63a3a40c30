"""An argument that is a time of day."""

from dataclasses import dataclass
from typing import Any

from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import Slot, counted
from agent.personas.slots.times import minutes_of, move_in, times_in, written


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

    @property
    def chinese_words(self) -> list[str]:
        return [*counted("点", "点半", "点钟"), "一刻", "三刻", "上午", "中午", "下午", "傍晚", "晚上"]

    def chinese_question(self) -> str:
        return "请问几点？"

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
