"""Numbers, yes or no, and lists: in the schema, in the check of a call, and in the user's words."""

from types import SimpleNamespace
from typing import Literal

import pytest

from agent.engines.protocols import Job
from agent.errors import AgentError
from agent.live.tool_calls import run_call
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from agent.personas.tools import Tool
from agent.text.chat import Message, ToolCall

Topping = Literal["ham", "olives", "onions"]


def heat(degrees: float) -> str:
    return repr(degrees)


def paint(litres: float, primer: bool, coats: int | None = None) -> str:
    return repr((litres, primer, coats))


def pizza(toppings: list[Topping], size: Literal["small", "large"], cheese: bool | None = None) -> str:
    return repr((toppings, size, cheese))


def shop(items: list) -> str:
    return repr(items)


def weigh(kilos: list[float], tare: float | None = None) -> str:
    return repr((kilos, tare))


async def result_of(function, arguments):
    return await run_call(
        ToolCall(function.__name__, arguments), [Tool(function)], Desk(MemoryRecords(), "en")
    )


def test_a_hosted_model_is_told_each_type():
    assert Tool(paint).schema["properties"]["primer"] == {"type": "boolean"}
    assert Tool(weigh).schema == {
        "type": "object",
        "properties": {
            "kilos": {"type": "array", "items": {"type": "number"}, "maxItems": 100},
            "tare": {"type": "number"},
        },
        "required": ["kilos"],
    }


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (paint, {"litres": 0, "primer": False, "coats": None}, "(0.0, False, None)"),
        (paint, {"litres": "-2.5", "primer": "True"}, "(-2.5, True, None)"),
        (pizza, {"toppings": ["Ham"], "size": "small"}, "(['ham'], 'small', None)"),
        (shop, {"items": []}, "[]"),
        *(
            (heat, {"degrees": bad}, "The degrees must be a number.")
            for bad in (True, "nan", 10**400, [1], "hot")
        ),
        (paint, {"litres": 1, "primer": "maybe"}, "The primer must be true or false."),
        (shop, {"items": "milk"}, "The items must be a list of at most 100 items."),
        (weigh, {"kilos": [1, None]}, "The kilos must be a list in which each item is a number."),
    ],
)
async def test_a_call_is_checked(function, arguments, expected):
    result = await result_of(function, arguments)
    assert (result.text, result.failed) == (expected, expected.startswith("The"))


@pytest.mark.parametrize(
    ("function", "turns", "expected"),
    [
        (heat, ["Heat to 21.5."], "21.5"),
        (heat, ["Heat to twenty-one point two five."], "21.25"),
        (heat, ["Heat to minus three and a half, no, 1,000."], "1000.0"),
        (heat, ["Heat to minus three and a half."], "-3.5"),
        (heat, ["Heat.", "零下二点五"], "-2.5"),
        (
            heat,
            ["Heat to two hundred and five."],
            "Sorry, I did not understand “2 hundred and 5”. What degrees would you like?",
        ),
        (paint, ["Paint three coats, two point five litres, with primer."], "(2.5, True, 3)"),
        (paint, ["Paint 2 litres, no, 4, without primer."], "(4.0, False, None)"),
        (paint, ["Paint three coats."], "What litres would you like?"),
        (paint, ["Paint three coats.", "Two."], "Would you like primer: yes or no?"),
        (paint, ["Paint three coats.", "Two.", "No, thanks."], "(2.0, False, 3)"),
        (paint, ["Paint one litre.", "Yes."], "(1.0, True, None)"),
        (paint, ["Paint 1 litres.", "不要"], "(1.0, False, None)"),
        (pizza, ["A small pizza with ham, no olives, and onions."], "(['ham', 'onions'], 'small', None)"),
        (pizza, ["A small pizza, ham and olives, no, onions."], "(['ham', 'onions'], 'small', None)"),
        (pizza, ["Pizza with ham, no cheese.", "Large, and olives."], "(['ham', 'olives'], 'large', False)"),
        (pizza, ["Pizza with ham and olives.", "Large, no ham."], "(['olives'], 'large', None)"),
        (pizza, ["A small pizza.", "None."], "([], 'small', None)"),
        (shop, ["Shop for me.", "Oat milk, eggs, no, rice, and tea."], "['oat milk', 'rice', 'tea']"),
        (weigh, ["Weigh these.", "1.5, 2 and 2."], "([1.5, 2.0, 2.0], None)"),
    ],
)
async def test_the_local_model_takes_only_what_was_said(function, turns, expected):
    persona = Persona("own", {"en": "Own"}, {"en": "Help."}, {"en": ""}, functions=[function])
    model, messages = PersonaModel(SimpleNamespace(calls_tools=False), persona), []  # no turn needs the model
    for turn in turns:
        messages.append(Message("user", turn))
        pieces = [piece async for piece in model.generate(persona.chat("en", tuple(messages)), Job())]
        called = isinstance(pieces[0], ToolCall)
        said = (await result_of(function, pieces[0].arguments)).text if called else "".join(pieces)
        messages.append(Message("assistant", said))
    assert said == expected


def test_a_type_that_cannot_be_said_is_refused_with_those_that_can():
    def plan(grid: list[list[int]]) -> None: ...

    with pytest.raises(AgentError, match="Give grid of plan a type: str, int, float, bool"):
        Tool(plan)
