from dataclasses import replace
from typing import Annotated, Any

from agent.errors import AgentError
from agent.personas import clock
from agent.personas.desk import Desk
from agent.personas.facts import built_in_examples, built_in_sheet
from agent.personas.persona import Persona
from agent.personas.slots import ClockTime, Count, Day, Menu, Name, RowOf
from agent.personas.slots.slot import NONE
from agent.personas.slots.times import minutes_of
from agent.personas.tools import read_only, rehearsed, requested_by

EXAMPLES = built_in_examples("restaurant.toml")
SEATS = Menu(
    {
        "window": ["靠窗", "窗边", "窗户"],
        "terrace": [
            "outside",
            "al fresco",
            "外面",
            "outdoors",
            "outdoor",
            "patio",
            "garden",
            "露台",
            "室外",
            "户外",
        ],
        "inside": ["indoors", "indoor", "室内", "里面"],
        "bar": ["counter", "吧台"],
    },
    removable=True,
    ask={"en": "Where would you like to sit?", "zh": "您想坐哪里？"},
)
PLACES = {"window": "by the window", "terrace": "on the terrace", "inside": "inside", "bar": "at the bar"}
People = Annotated[int, Count(1, 20, people=True, ask={"en": "For how many people?", "zh": "请问几位？"})]
Time = Annotated[
    str, ClockTime(("12 pm", "10 pm"), ask={"en": "What time would you like?", "zh": "请问几点？"})
]
Seating = Annotated[str, SEATS]
Date = Annotated[str, Day(removable=True, ask={"en": "Which day would you like?", "zh": "请问哪一天？"})]
Guest = Annotated[str, Name(removable=True, ask={"en": "Under what name?", "zh": "请问怎么称呼？"})]


def describe(details: dict[str, Any], language: str) -> str:
    people, time = details["people"], details["time"]
    seating, name = details.get("seating"), details.get("name")
    day = Day.spoken(details["day"], language) if "day" in details else ""
    if language == "zh":
        parts = [
            f"{people}位",
            day + ClockTime.in_chinese(time),
            seating and SEATS.name(seating, "zh"),
            name and f"姓名{name}",
        ]
        return "，".join(filter(None, parts))
    parts = [
        f"for {people} at {time}{day and f' on {day}'}",
        seating and PLACES[seating],
        name and f"under the name {name}",
    ]
    return ", ".join(filter(None, parts))


BOOKING = RowOf("booking", describe)
Which = Annotated[str, BOOKING]


@rehearsed
@requested_by(**EXAMPLES["book_table"], about=BOOKING)
def book_table(
    desk: Desk,
    people: People,
    time: Time,
    seating: Seating | None = None,
    day: Date | None = None,
    name: Guest | None = None,
) -> str:
    """Book a new table."""
    booking = desk.records.add(
        "booking", _updated(desk, {}, people=people, time=time, seating=seating, day=day, name=name)
    )
    return desk.say("Your table is booked, {}.", "订好了，{}。").format(
        describe(booking.details, desk.language)
    )


@rehearsed
@requested_by(**EXAMPLES["change_booking"], about=BOOKING)
def change_booking(
    desk: Desk,
    people: People | None = None,
    time: Time | None = None,
    seating: Seating | None = None,
    day: Date | None = None,
    name: Guest | None = None,
    which: Which | None = None,
) -> str:
    """Change a booking. Give only what changes."""
    if not (booking := BOOKING.find(desk, which)):
        return desk.say("You have no booking to change.", "您还没有预订。")
    details = _updated(desk, booking.details, people=people, time=time, seating=seating, day=day, name=name)
    desk.records.save(replace(booking, details=details))
    same = details == booking.details
    lead = (
        desk.say("Your booking is already {}.", "您的预订本来就是{}。")
        if same
        else desk.say("Your booking is changed, {}.", "改好了，{}。")
    )
    return lead.format(describe(details, desk.language))


@rehearsed
@requested_by(**EXAMPLES["cancel_booking"], about=BOOKING)
def cancel_booking(desk: Desk, which: Which | None = None) -> str:
    """Cancel a booking."""
    if not (booking := BOOKING.find(desk, which)):
        return desk.say("You have no booking to cancel.", "您还没有预订。")
    desk.records.save(replace(booking, cancelled=True))
    return desk.say("Your booking is cancelled. It was {}.", "您的预订已取消：{}。").format(
        describe(booking.details, desk.language)
    )


@read_only
@requested_by(**EXAMPLES["read_bookings"])
def read_bookings(desk: Desk) -> str:
    """Say which tables the caller has booked."""
    tables = [describe(booking.details, desk.language) for booking in desk.rows("booking")]
    if not tables:
        return desk.say("You have no booking.", "您还没有预订。")
    return desk.say(f"You have a table {'; and one '.join(tables)}.", f"您订了：{'；'.join(tables)}。")


def _updated(desk: Desk, details: dict[str, Any], **changes: Any) -> dict[str, Any]:
    merged = details | {name: value for name, value in changes.items() if value}
    now, moves = clock.now(), changes["day"] or changes["time"]
    if (
        moves
        and merged.get("day") == str(now.date())
        and minutes_of(merged["time"])[0] < 60 * now.hour + now.minute
    ):
        raise AgentError(
            desk.say(
                "That time has passed. Which day and time would you like?",
                "这个时间已经过了。请问改到哪天几点？",
            )
        )
    return {name: value for name, value in merged.items() if value != NONE}


PERSONA = Persona(
    name="restaurant",
    title={"en": "Restaurant", "zh": "餐厅"},
    description={"en": "Books, changes and cancels tables", "zh": "订位、改订和取消"},
    suggestions={
        "en": ["Book a table for two at 8 pm.", "Make it four people.", "Cancel my booking."],
        "zh": ["订一张两人桌，晚上八点。", "改成四位。", "取消我的预订。"],
    },
    try_saying={"en": "I would like … a table for two at 8 pm.", "zh": "我想要……订一张两人桌，晚上八点。"},
    prompt={
        "en": "You answer the phone at a restaurant, in one short spoken sentence. Use only details that the "
        "caller gave, and ask for what is missing. Never say that a table is booked, changed or cancelled "
        "unless a tool has done it.",
        "zh": "你是餐厅的接线员，请用一句简短的中文口语回答。只使用顾客说过的信息，缺什么就问什么。"
        "工具没有办好之前，不要说已经订好、改好或取消。",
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
    functions=[book_table, change_booking, cancel_booking, read_bookings],
    sheet=built_in_sheet("restaurant.toml", "courtesies.toml"),
)
