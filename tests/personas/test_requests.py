"""What the local model's tool calls are made from: only what the user said."""

import pytest

from agent.engines.protocols import Chat, Job
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.registry import BUILT_IN
from agent.personas.requests import read_request
from agent.runtime.tool_calls import run_call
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
    ],
)
async def test_bookings(engines, turns, booking):
    records, _ = await talk(engines, "restaurant", *turns)
    assert records == ([booking] if booking else [])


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
