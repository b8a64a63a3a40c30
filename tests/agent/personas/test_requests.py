"""What the local model's tool calls are made from: only what the user said."""

import pytest

from agent.engines.protocols import Chat, Job
from agent.live.tool_calls import run_call
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.intents.requests import read_request
from agent.personas.registry import BUILT_IN
from agent.text.chat import Message, ToolCall


async def talk(engines, name, *turns, language="en"):
    """Returns the records and the agent's last line."""
    persona, desk = BUILT_IN[name], Desk(MemoryRecords(), language)
    messages = list(persona.opening(language))
    for turn in turns:
        messages.append(Message("user", turn))
        while messages[-1].role != "assistant":
            chat = Chat(tuple(messages), tools=persona.tools, language=language)
            pieces = [piece async for piece in engines.llm.generate(chat, Job())]
            if isinstance(call := pieces[0], ToolCall):
                messages += [Message("assistant", "", call), await run_call(call, persona.tools, desk)]
            else:
                messages.append(Message("assistant", "".join(pieces)))
    return [record.details for record in desk.records.all if not record.cancelled], messages[-1].text


@pytest.mark.parametrize(
    ("turns", "booking"),
    [
        (
            ["Book a table for two at 8 p.m. by the window."],
            {"people": 2, "time": "8 pm", "seating": "window"},
        ),
        (["book a table for two at eight p m"], {"people": 2, "time": "8 pm"}),
        (["a table for six at seven forty five p m"], {"people": 6, "time": "7:45 pm"}),
        (["a table at eleven oh five a m for three"], {"people": 3, "time": "11:05 am"}),
        (["Book a table for two at 8pm. No, make it four."], {"people": 4, "time": "8 pm"}),
        (["A table for two, no, three, at half past seven tonight"], {"people": 3, "time": "7:30 pm"}),
        (["Reserve for 7:30, six people, not outside."], {"people": 6, "time": "7:30"}),
        (["Can I book a table?", "Two.", "Eight."], {"people": 2, "time": "8:00"}),
        (["A table for two", "Where can I park?", "At 19:15."], {"people": 2, "time": "7:15 pm"}),
        (["A table for two at noon", "Actually, make it five."], {"people": 5, "time": "12 pm"}),
        (["A table for two at 8 pm", "No, four people."], {"people": 4, "time": "8 pm"}),
        (["A table for two at 8 pm", "Move my table to 9 pm."], {"people": 2, "time": "9 pm"}),
        (["A table for two at 8 pm", "Don't cancel it."], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Is my table for two at 8 pm booked?"], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Great, for two at 8 pm, thanks."], {"people": 2, "time": "8 pm"}),
        (["A table for two at 8 pm", "Please cancel my table."], None),
        (["Book a table for two at 8 pm, no, cancel that."], None),
        (["Book a table for two", "Never mind.", "At 8 pm"], None),
        (["Book a table for two"], None),
        (["Book a table for four tonight"], None),
        (["Book a table for two", "Hold on one second."], None),
        (["Book a table at 8 pm", "One moment please."], None),
        (["订两个人的位子，安静一点的"], None),
        (["Is there a table for two at 8 pm?"], None),
        (["Is there a table for two at 8 pm?", "Yes please."], {"people": 2, "time": "8 pm"}),
        (["A table for 90 at 8 pm", "Sorry, for nine."], {"people": 9, "time": "8 pm"}),
        (["订两位，七点零五分"], {"people": 2, "time": "7:05"}),
        (
            ["Book for two adults and two children at 6 pm, away from the window"],
            {"people": 4, "time": "6 pm"},
        ),
    ],
)
async def test_bookings(engines, turns, booking):
    records, _ = await talk(engines, "restaurant", *turns)
    assert records == ([booking] if booking else [])


@pytest.mark.parametrize(
    ("turns", "change"),
    [
        *[
            ([turn], {})
            for turn in (
                *("Can I cancel later if I need to?", "I won't need to cancel.", "可以取消吗？", "改晚一点"),
                *("Great, a table for two at 8 pm, thank you.", "Actually we'll be 10 minutes late."),
                *("Could you move it by 15 minutes?", "Actually, can I park outside?"),
            )
        ],
        (["Can I cancel for free?", "No.", "Yes, I see."], {}),
        (["Can I cancel my booking?", "Yes."], None),
        (["I have a reservation, I need to cancel it."], None),
        (["我想把订的桌子取消"], None),
        (["Great, thanks for the table.", "Cancel my booking."], None),
        (["About my reservation, change it to 9 pm."], {"time": "9 pm"}),
        (["我的预订要改成晚上九点"], {"time": "9 pm"}),
        (["No, for four at 9 pm."], {"people": 4, "time": "9 pm"}),
        (["Sorry, I meant for four at 8 pm."], {"people": 4}),
        (["I'd like to change the time.", "Nine."], {"time": "9:00"}),
    ],
)
async def test_what_follows_a_booking(engines, turns, change):
    records, _ = await talk(engines, "restaurant", "Book a table for two at 8 pm.", *turns)
    assert records == ([] if change is None else [{"people": 2, "time": "8 pm"} | change])


@pytest.mark.parametrize(
    ("turns", "orders"),
    [
        *[
            ([turn], [])
            for turn in (
                *("Thanks, I love coffee.", "Can I ask how much a latte is?", "I can't drink coffee."),
                *("拿铁好喝吗？", "这杯拿铁很好喝，谢谢", "我不喝咖啡"),
            )
        ],
        *[
            ([turn], [{"drink": "latte"}])
            for turn in ("A latte, please.", "I want a latte with no milk or sugar", "我要拿铁，不要放糖")
        ],
        (["I want a latte, sugar free"], [{"drink": "latte"}]),
        (["A latte.", "Actually make that a small latte."], [{"drink": "latte", "size": "small"}]),
        (["A latte.", "No, I said a mocha."], [{"drink": "mocha"}]),
        (["A latte.", "With soy milk."], [{"drink": "latte", "milk": "soy milk"}]),
        (["A latte.", "Another latte."], [{"drink": "latte"}] * 2),
        (["A latte.", "Cancel my order."], []),
    ],
)
async def test_what_is_and_is_not_an_order(engines, turns, orders):
    assert (await talk(engines, "cafe", *turns))[0] == orders


async def test_chinese_bookings_and_orders(engines):
    assert (await talk(engines, "restaurant", "帮我订一张两人桌。", language="zh")) == ([], "请问几点？")
    records, line = await talk(
        engines, "restaurant", "订一张两人桌，晚上八点半，靠窗。不，改成四位。", language="zh"
    )
    assert records == [{"people": 4, "time": "8:30 pm", "seating": "window"}]
    assert line == "订好了，4位，晚上8点30分，靠窗。"
    records, _ = await talk(engines, "cafe", "来一杯大杯拿铁，加豆奶，不加糖。", language="zh")
    assert records == [{"drink": "latte", "size": "large", "milk": "soy milk"}]


async def test_an_invalid_argument_books_nothing_and_says_why(engines):
    records, line = await talk(engines, "restaurant", "A table for 90 at 8 pm")
    assert (records, line) == ([], "Sorry, I could not do that. The people must be a number from 1 to 20.")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("A medium roast capuccino", {"drink": ["cappuccino"], "roast": ["medium roast"]}),
        (
            "A medium, medium-roast iced mocha",
            {"drink": ["iced mocha"], "size": ["medium"], "roast": ["medium roast"]},
        ),
        (
            "12-ounce tea with a bit of brown sugar",
            {"drink": ["tea"], "size": ["twelve ounce"], "sugar": ["a bit of brown sugar"]},
        ),
        ("A latte with no sugar", {"drink": ["latte"]}),
        ("A small, sorry, large latte", {"drink": ["latte"], "size": ["large"]}),
        ("I'd like a large one", {"size": ["large"]}),
        *[
            (text, None)
            for text in ("How much is a latte?", "Do you have tea?", "I don't want a latte", "Thanks")
        ],
    ],
)
def test_orders(text, values):
    request = read_request([Message("user", text)], BUILT_IN["cafe"].tools)
    assert (request and request.values) == values


async def test_the_model_chooses_only_among_what_was_said(engines):
    (order,), _ = await talk(engines, "cafe", "My friend had an espresso yesterday, and I'd like a latte")
    assert order.keys() == {"drink"} and order["drink"] in ("espresso", "latte")
