"""The agents act at once only on what they understand whole, and can take an act back."""

import random
from datetime import datetime
from typing import Literal

import pytest

from agent import PERSONAS, MemoryRecords, Message, Tool, requested_by
from agent.personas import clock
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.deciding import decide

pytestmark = pytest.mark.usefixtures("new_years_eve")
BOOK, BOOKING = "Book a table for five at 8 pm.", {"people": 5, "time": "8 pm"}
ORDER, LATTE = "A large latte.", {"size": "large", "drink": "latte"}


@pytest.mark.parametrize(
    "turn",
    [
        *(
            "Cancel the flowers.",
            "If it snows, cancel the booking.",
            "I may cancel.",
            "Cancel the 6 pm table.",
        ),
        *(
            "We need to go at 9.",
            "Two people use wheelchairs.",
            "My name is spelled wrong.",
            "I'm at the bar.",
        ),
        *("Three of us are vegan.", "Get me a cab for two at 10.", "Add ten minutes.", "Don't move it to 9."),
        *("把蛋糕取消。", "我们九点要走。", "其中两个是小孩。"),
    ],
)
async def test_words_about_something_else_leave_a_booking_alone(talk, turn):
    assert (await talk("restaurant", BOOK, turn))[0] == [BOOKING]


@pytest.mark.parametrize(
    "turn",
    [
        "I have to go.",
        "It's cold in here.",
        "Cancel the muffin.",
        "Give me a second.",
        "My wife has a tea.",
        "太冷了。",
    ],
)
async def test_words_about_something_else_leave_an_order_alone(talk, turn):
    assert (await talk("cafe", ORDER, turn))[0] == [LATTE]


@pytest.mark.parametrize(
    ("persona", "turn", "question"),
    [
        (
            "restaurant",
            "A table for five at 8 near the piano",
            "Sorry, I did not understand “near the piano”. Shall I book a table for 5 at 8 pm?",
        ),
        (
            "cafe",
            "A tea. Sugar gives me a headache.",
            "Sorry, I did not understand “gives me a headache”. Shall I order one tea?",
        ),
        (
            "cafe",
            "A tea, I'm allergic to almond",
            "I cannot tell what is safe with an allergy, so please ask the staff. Shall I order one tea?",
        ),
        ("cafe", "一杯茶，半糖", "抱歉，“半”我没有听懂。要为您点一份茶，加糖吗？"),
    ],
)
async def test_what_was_not_understood_is_named_and_the_rest_read_back(talk, persona, turn, question):
    assert await talk(persona, turn) == ([], question)


@pytest.mark.parametrize(
    ("answer", "rows"),
    [
        ("Yes.", [BOOKING]),
        ("No.", []),
        ("Yes, if it's quiet.", []),
        ("Yes, but for six people.", [BOOKING | {"people": 6}]),
    ],
)
async def test_an_answer_is_accounted_for_too(talk, answer, rows):
    assert (await talk("restaurant", "A table for five at 8 near the piano", answer))[0] == rows


async def test_it_means_the_row_only_while_the_talk_is_about_it(talk):
    assert (await talk("restaurant", BOOK, "Thanks.", "Cancel it."))[0] == []
    assert (await talk("restaurant", BOOK, "Can you call me a taxi?", "Cancel it."))[0] == [BOOKING]


async def test_an_offer_says_when_it_would_add_a_second_row(talk):
    _, line = await talk("restaurant", BOOK, "Is there a table for two at 6?")
    assert "That would be a second booking" in line


async def test_a_day_in_a_remark_is_not_dropped(talk):
    rows, _ = await talk("restaurant", "My aunt visits on Saturday. A table for five at 8.", "Yes.")
    assert rows == [BOOKING | {"day": "2027-01-02"}]


async def test_a_time_that_has_passed_is_not_booked(talk, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime(2026, 12, 31, 21))
    assert (await talk("restaurant", "A table for five at 8 tonight"))[0] == []
    rows, _ = await talk("restaurant", "A table for five at 8 tonight", "Tomorrow then")
    assert rows == [BOOKING | {"day": "2027-01-01"}]


@pytest.mark.parametrize(
    ("turns", "rows"),
    [
        (["Undo that."], []),
        (["Move it to 9.", "Undo that."], [BOOKING]),
        (["Put it under Okafor on Friday.", "Scrap that change."], [BOOKING]),
        (["Cancel my booking.", "Undo that."], [BOOKING]),
        (["Move it to 9.", "Cancel that."], [BOOKING | {"time": "9 pm"}]),
        (["Move it to 9.", "Cancel that.", "Yes."], [BOOKING]),
        (["Move it back half an hour."], [BOOKING | {"time": "8:30 pm"}]),
        (["改到九点。", "撤销刚才的修改。"], [BOOKING]),
    ],
)
async def test_the_last_act_can_be_undone(talk, turns, rows):
    assert (await talk("restaurant", BOOK, *turns))[0] == rows


async def test_undoing_takes_back_every_call_of_the_last_turn(talk):
    assert (await talk("cafe", ORDER, "A tea and a mocha.", "Undo that."))[0] == [LATTE]
    assert (await talk("cafe", ORDER, "Make it iced and decaf.", "Undo that."))[0] == [LATTE]


async def test_a_row_is_found_by_the_number_that_the_page_shows(talk):
    records = MemoryRecords()
    records.add("order", LATTE)
    rows, _ = await talk(
        "restaurant", BOOK, "Book another for two at 6.", "Cancel booking 3.", records=records
    )
    assert rows == [LATTE, BOOKING]


@pytest.mark.parametrize(
    ("persona", "turn", "said"),
    [
        ("restaurant", "Which dish would you recommend?", "lasagne"),
        ("restaurant", "Do you have anything vegan?", "vegan"),
        ("cafe", "Is a card okay for paying?", "by card"),
        ("cafe", "I have a nut allergy, is the mocha okay?", "ask the staff"),
    ],
)
async def test_facts(talk, persona, turn, said):
    rows, line = await talk(persona, turn)
    assert not rows
    assert said in line


def test_a_users_own_tool_is_read_back_with_its_values():
    @requested_by(["Paint it red", "I want a blue wall"])
    def paint_wall(colour: Literal["red", "blue"]): ...

    decision = decide([Message("user", "Paint the cat blue")], ActReader([Tool(paint_wall)]))
    assert (
        decision.text == "Sorry, I did not understand “cat”. Shall I paint wall, with “blue” as the colour?"
    )
    assert not decision.calls


@pytest.mark.parametrize("persona", ["restaurant", "cafe"])
async def test_an_unknown_word_anywhere_stops_any_act(talk, persona):
    dice, first = random.Random(1), BOOK if persona == "restaurant" else ORDER
    examples = [text for tool in PERSONAS[persona].tools for text in tool.cues.examples if text.isascii()]
    rows, _ = await talk(persona, first)
    for example in dice.sample([text for text in examples if "name" not in text and "under" not in text], 40):
        words = example.split()
        words.insert(dice.randint(0, len(words)), "zxqv")
        assert (await talk(persona, first, " ".join(words)))[0] == rows, words


@pytest.mark.parametrize(
    ("turn", "rows"),
    [
        ("A latte and a mocha, the latte large.", [LATTE, {"drink": "mocha"}]),
        ("一杯拿铁和一杯摩卡，拿铁要大杯。", [LATTE, {"drink": "mocha"}]),
        (
            "A latte and a mocha, both large, and a tea.",
            [LATTE, LATTE | {"drink": "mocha"}, {"drink": "tea"}],
        ),
    ],
)
async def test_words_that_point_back_order_nothing_more(talk, turn, rows):
    assert (await talk("cafe", turn))[0] == rows


async def test_the_same_again_on_two_days_asks_which(talk):
    rows, _ = await talk("restaurant", f"{BOOK} Tomorrow.", "The same again on Sunday, as well as Monday.")
    assert rows == [BOOKING | {"day": "2027-01-01"}]
