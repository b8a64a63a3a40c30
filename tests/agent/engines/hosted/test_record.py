"""What a hosted model is told, and what of its reply is heard, through the real client."""

import asyncio
import json
from datetime import date, timedelta

import pytest

from agent.conversation.settings import Settings
from agent.live.runner import Runner
from agent.live.typist import Typist
from agent.personas.desk import MemoryRecords
from agent.personas.registry import PERSONAS
from tests.support.stand_in import calls, says, streams

BOOKING = {"people": 2, "time": "8 pm"}


async def converse(engines, persona, language, *turns):
    """Types each turn. Gives the entries of the log by their type, and the rows."""
    entries, records, finished = {}, MemoryRecords(), asyncio.Queue()

    def note(entry):
        entries.setdefault(entry["type"], []).append(entry)
        if entry["type"] == "reply_finished":
            finished.put_nowait(entry)

    settings = Settings().changed({"wait_ms": 300})
    options = {"on_entry": note, "on_audio": lambda pcm: None, "language": language, "records": records}
    runner = Runner(engines, PERSONAS[persona], settings, **options)
    typist = Typist(runner)
    try:
        for turn in turns:
            typist.type(0, turn)
            typist.pause()
            await asyncio.wait_for(finished.get(), 60)
    finally:
        await runner.close()
    return entries, records.all


def call(tool, **arguments):
    return calls(tool, json.dumps(arguments))


@pytest.mark.parametrize(
    ("language", "persona", "reply", "heard"),
    [
        ("en", "restaurant", "Sure. I've cancelled it.", "Sure. Sorry, nothing was done."),
        ("zh", "restaurant", "已为您取消。谢谢。", "抱歉，什么都还没有办理。"),
        ("en", "cafe", "That's 9 dollars.", "Sorry, I don't know that price."),
    ],
)
async def test_a_false_claim_reaches_nothing_and_its_stream_is_closed(
    service, hosted, language, persona, reply, heard
):
    service.chat = [streams(*({"content": letter} for letter in reply + " x" * 300), ending="stall")]
    entries, _ = await converse(await hosted(), persona, language, "Hello.")
    assert entries["reply_finished"][0]["heard"] == heard and "error" not in entries
    assert not any(
        word in str([entries, service.seen["speech"]]) for word in ("cancelled", "取消", "dollars")
    )
    assert await asyncio.to_thread(service.hung_up.wait, 5)


async def test_a_claim_ahead_of_its_call_waits_for_the_result(service, hosted):
    function = {"name": "book_table", "arguments": json.dumps(BOOKING)}
    early = streams({"content": "I've booked it. "}, {"tool_calls": [{"index": 0, "function": function}]})
    service.chat = [early, says("It is booked.")]
    entries, rows = await converse(await hosted(), "restaurant", "en", "Two at 8.")
    assert entries["reply_finished"][0]["heard"] == "It is booked."
    assert [row.details for row in rows] == [BOOKING]


@pytest.mark.parametrize(("language", "rest"), [("en", "say that you do not know"), ("zh", "就说你不清楚")])
async def test_the_model_is_told_each_fact_once_and_no_courtesy(service, hosted, language, rest):
    await converse(await hosted(), "restaurant", language, "Hello.")
    prompt = service.seen["chat"][0]["messages"][0]["content"]
    facts = PERSONAS["restaurant"].sheet.facts
    assert [prompt.count(fact.answer[language]) for fact in facts] == [not fact.courtesy for fact in facts]
    assert rest in prompt


async def test_a_file_personas_tool_is_sent_with_its_own_schema_and_gives_its_result(service, hosted):
    service.chat = [call("get_weather", city="Delhi"), says("Warm.")]
    await converse(await hosted(), "forecaster", "en", "What is the weather in Delhi?")
    first, second = service.seen["chat"]
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    assert first["tools"][0]["function"]["parameters"] == schema
    assert "in Delhi today" in second["messages"][-1]["content"]


async def test_day_name_which_and_none_are_offered_and_work(service, hosted):
    day = (date.today() + timedelta(3)).isoformat()
    service.chat = [
        call("book_table", **BOOKING, day=day, name="Ada", seating="window"),
        call("book_table", people=4, time="7 pm"),
        says("Booked."),
        call("change_booking", which="Ada", seating="none"),
        says("Changed."),
        call("cancel_booking", which="the 7 pm booking"),
        says("Cancelled."),
    ]
    entries, rows = await converse(await hosted(), "restaurant", "en", "Book.", "Change.", "Cancel.")
    assert [reply["heard"] for reply in entries["reply_finished"]] == ["Booked.", "Changed.", "Cancelled."]
    assert [entry["row"] for entry in entries["tool_finished"]] == [1, 2, 1, 2]
    assert rows[0].details == BOOKING | {"day": day, "name": "Ada"}
    assert [row.cancelled for row in rows] == [False, True]
    offered = service.seen["chat"][0]["tools"][1]["function"]["parameters"]["properties"]
    assert {"day", "name", "which"} <= offered.keys() and "none" in offered["seating"]["enum"]


async def test_quantity_is_offered_and_a_total_comes_from_its_tool(service, hosted):
    service.chat = [call("place_order", drink="latte", quantity=2), call("read_order"), says("一共50元。")]
    entries, rows = await converse(await hosted(), "cafe", "zh", "两杯拿铁。")
    assert entries["reply_finished"][0]["heard"] == "一共50元。"
    assert rows[0].details == {"drink": "latte", "quantity": 2}
    offered = service.seen["chat"][0]["tools"][0]["function"]["parameters"]["properties"]
    assert offered["quantity"]["type"] == "integer"
