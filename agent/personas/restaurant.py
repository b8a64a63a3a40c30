from dataclasses import replace
from typing import Annotated, Any

from agent.personas.desk import Desk
from agent.personas.menu import Menu
from agent.personas.persona import Persona
from agent.personas.slots import ClockTime, Count
from agent.personas.tools import cued_by

SEATS = Menu(
    {
        "window": ["靠窗", "窗边"],
        "terrace": ["outside", "outdoors", "patio", "露台", "室外", "户外"],
        "inside": ["indoors", "室内"],
        "bar": ["counter", "吧台"],
    }
)
People = Annotated[int, Count(1, 20, people=True, ask={"en": "For how many people?", "zh": "请问几位？"})]
Time = Annotated[str, ClockTime(ask={"en": "What time would you like?", "zh": "请问几点？"})]
Seating = Annotated[str, SEATS]


@cued_by(
    *("book", "reserve", "订", "预约"),
    nouns=["table", "reservation", "桌", "位子", "订的", "的预订", "的预约"],
    ask={"en": "Shall I book that?", "zh": "要为您订吗？"},
)
def book_table(desk: Desk, people: People, time: Time, seating: Seating | None = None) -> str:
    """Book a new table."""
    details = {"people": people, "time": time} | ({"seating": seating} if seating else {})
    desk.records.add("booking", details)
    return desk.say("Your table is booked, ", "订好了，") + _read_back(desk, details)


@cued_by(
    *("change", "move", "make it", "make that", "instead", "改", "换"),
    ask={"en": "What would you like to change?", "zh": "您想怎么改？"},
)
def change_booking(
    desk: Desk, people: People | None = None, time: Time | None = None, seating: Seating | None = None
) -> str:
    """Change the latest booking. Give only what changes."""
    if not (booking := desk.records.latest("booking")):
        return desk.say("You have no booking to change.", "您还没有预订。")
    changes = {"people": people, "time": time, "seating": seating}
    details = booking.details | {name: value for name, value in changes.items() if value}
    desk.records.save(replace(booking, details=details))
    return desk.say("Your booking is changed, ", "改好了，") + _read_back(desk, details)


@cued_by("cancel", "取消", "退订", ask={"en": "Shall I cancel your booking?", "zh": "要取消预订吗？"})
def cancel_booking(desk: Desk) -> str:
    """Cancel the latest booking."""
    if not (booking := desk.records.latest("booking")):
        return desk.say("You have no booking to cancel.", "您还没有预订。")
    desk.records.save(replace(booking, cancelled=True))
    return desk.say("Your booking is cancelled.", "您的预订已取消。")


def _read_back(desk: Desk, details: dict[str, Any]) -> str:
    people, time, seating = details["people"], details["time"], details.get("seating")
    where = {
        "window": ", by the window",
        "terrace": ", on the terrace",
        "inside": ", inside",
        "bar": ", at the bar",
    }
    return desk.say(
        f"for {people} at {time}{where[seating] if seating else ''}.",
        f"{people}位，{ClockTime.in_chinese(time)}{'，' + SEATS.name(seating, 'zh') if seating else ''}。",
    )


PERSONA = Persona(
    name="restaurant",
    title={"en": "Restaurant", "zh": "餐厅"},
    try_saying={
        "en": "Book a table for two at 8 pm … no, make it four.",
        "zh": "订一张两人桌，晚上八点……不，改成四位。",
    },
    prompt={
        "en": "You answer the phone at a restaurant, in one short spoken sentence. It serves Italian food, "
        "is open from noon to 10 pm, and has parking behind the building. Use only details that the caller "
        "gave, and ask for what is missing. Never say that a table is booked unless a tool has booked it.",
        "zh": "你是餐厅的接线员，请用一句简短的中文口语回答。"
        "餐厅供应意大利菜，中午十二点到晚上十点营业，楼后有停车场。"
        "只使用顾客说过的信息，缺什么就问什么。工具没有订好之前，不要说已经订好。",
    },
    examples={
        "en": [
            ("When are you open?", "We are open from noon to 10 pm."),
            ("Where can I park?", "There is parking behind the building."),
            ("Hello.", "Hello, would you like a table?"),
        ],
        "zh": [("你们几点营业？", "中午十二点到晚上十点。"), ("你好。", "您好，需要订位吗？")],
    },
    vocabulary={"en": ["Book a table for two", "8 pm", "window", "terrace"], "zh": ["订位", "靠窗", "露台"]},
    functions=[book_table, change_booking, cancel_booking],
)
