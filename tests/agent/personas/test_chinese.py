"""Chinese as people say it, and as Whisper writes it down."""

import re
from copy import copy
from typing import Annotated, Literal

import pytest

from agent import PERSONAS, Tool
from agent.personas.dialogue.plan import Step
from agent.personas.slots import ClockTime, Day, YesNo

pytestmark = pytest.mark.usefixtures("new_years_eve")
LATTE = {"drink": "latte"}


@pytest.mark.parametrize(
    ("persona", "turn", "rows"),
    [
        (
            "restaurant",
            "定一张靠床的猪子,两个人,晚上8点",
            [{"people": 2, "time": "8 pm", "seating": "window"}],
        ),
        ("restaurant", "中五十二点五个人做8台", [{"people": 5, "time": "12 pm", "seating": "bar"}]),
        ("restaurant", "晚上七点，四为，我叫李思维", [{"people": 4, "time": "7 pm", "name": "李思维"}]),
        ("cafe", "一被大悲那贴", [LATTE | {"size": "large"}]),
        ("cafe", "来两杯没事", [{"drink": "americano", "quantity": 2}]),
    ],
)
async def test_the_right_sounds_in_the_wrong_characters_are_understood(talk, persona, turn, rows):
    assert (await talk(persona, turn))[0] == rows


@pytest.mark.parametrize(
    ("persona", "turn", "question"),
    [
        ("restaurant", "晚上七点，是个人", "要为您订10位，晚上7点吗？"),
        ("restaurant", "晚上七点，两位，爬台", "要为您订2位，晚上7点，吧台吗？"),
        ("restaurant", "订个包间，四个人，晚上七点", "抱歉，“包间”我没有听懂。要为您订4位，晚上7点吗？"),
        ("cafe", "一杯拿铁，大炮", "要为您点一份拿铁，打包吗？"),
        ("cafe", "两杯咖啡，一杯拿铁，一杯美式", "要为您点一份拿铁和一份美式咖啡吗？"),
    ],
)
async def test_a_doubtful_reading_is_only_offered(talk, persona, turn, question):
    assert await talk(persona, turn) == ([], question)


@pytest.mark.parametrize("turn", ["没事。", "哦，那没事了。", "查一下。"])
async def test_small_talk_that_sounds_like_a_drink_orders_none(talk, turn):
    assert (await talk("cafe", turn))[0] == []


@pytest.mark.parametrize(
    ("turn", "details"),
    [
        ("订两位，时间是晚上八点钟。", {}),
        ("可以帮我订晚上八点两个人的位子吗？", {}),
        ("下个月五号晚上八点，两位。", {"day": "2027-01-05"}),
        ("下个月的五号，两位，晚上八点左右。", {"day": "2027-01-05"}),
    ],
)
async def test_a_booking_as_people_say_it(talk, turn, details):
    assert (await talk("restaurant", turn))[0] == [{"people": 2, "time": "8 pm", **details}]


@pytest.mark.parametrize(
    ("turn", "rows"),
    [
        ("大杯拿铁和小杯拿铁。", [LATTE | {"size": "large"}, LATTE | {"size": "small"}]),
        ("两杯拿铁，一杯少糖。", [LATTE | {"sugar": "a bit of sugar"}, LATTE]),
        ("三杯拿铁，其中两杯加冰。", [LATTE | {"iced": True, "quantity": 2}, LATTE]),
        ("两杯拿铁一杯冰的一杯热的", [LATTE | {"iced": True}, LATTE]),
        ("拿铁两杯，摩卡一杯。", [LATTE | {"quantity": 2}, {"drink": "mocha"}]),
    ],
)
async def test_several_drinks_in_one_sentence(talk, turn, rows):
    assert (await talk("cafe", turn))[0] == rows


def paint(
    finish: Literal["哑光", "亮光"],
    primer: Annotated[bool, YesNo(["primer", "底漆"])],
    day: Annotated[str, Day()],
    start: Annotated[str, ClockTime()],
):
    """A user's tool, with no questions of its own."""


@pytest.mark.parametrize(
    "tool", [*PERSONAS["restaurant"].tools, *PERSONAS["cafe"].tools, Tool(paint)], ids=lambda tool: tool.name
)
def test_no_chinese_question_names_a_parameter_in_english(tool):
    for parameter in tool.spoken_parameters:
        tool_with_one = copy(tool)
        tool_with_one.parameters = tool_with_one.spoken_parameters = [parameter]
        assert not re.search("[a-z]", Step(tool_with_one, {}, unclear=parameter).question("zh"))
