"""How the local model uses tools that have only a name, a description and a schema."""

import pytest

from agent import PERSONAS, Message
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.deciding import decide
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from agent.personas.schema_tool import SchemaTool

TEXT = {"type": "string"}


def tool(name, description, read_only, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return SchemaTool(name, description, schema, print, read_only=read_only)


TOOLS = [
    tool("get_weather", "Today's weather in a city. 城市的天气", True, city=TEXT),
    tool("trackParcel", "Where a package is.", True, number={"type": "integer"}),
    tool("search_flights", "Find flights.", True, origin=TEXT, destination=TEXT),
    tool("send_message", "Send a text.", False, recipient=TEXT, text=TEXT),
    tool("set_fan", "Set the fan's speed.", False, speed={"type": "string", "enum": ["low", "very_high"]}),
]


def last_reply(reader, turns):
    """The arguments of its call, or its words. None leaves the reply to the model."""
    messages = []
    for turn in turns.split("|"):
        messages.append(Message("user", turn))
        decision = decide(messages, reader, language="en" if turns.isascii() else "zh")
        for call in decision.calls if decision else ():
            messages += [Message("assistant", "", call), Message("tool", "Done.")]
        messages.append(Message("assistant", decision.text if decision else "Hm."))
    return decision and (decision.text or [(call.name, *call.arguments.values()) for call in decision.calls])


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("What is the weather in Delhi?", [("get_weather", "Delhi")]),
        ("how's the weather in new york today", [("get_weather", "new york")]),
        ("Nice weather in Mexico City?", [("get_weather", "Mexico City")]),
        ("The weather in Delhi, no, Rio de Janeiro.", [("get_weather", "Rio de Janeiro")]),
        ("乌鲁木齐今天天气怎么样？", [("get_weather", "乌鲁木齐")]),
        ("呼和浩特的天气", [("get_weather", "呼和浩特")]),
        ("Weather for St. Louis, please.", [("get_weather", "St. Louis")]),
        ("Is the weather good?", "What city would you like?"),
        ("Is the weather good?|In Oslo, please.", [("get_weather", "Oslo")]),
        ("Is the weather good?|Who are you?", None),
        ("Weather in Oslo|And in Pune?", [("get_weather", "Pune")]),
        ("Weather in Oslo|Thanks!", None),
        ("What is the capital city of Peru?", None),
        ("Where is package 4711?", [("trackParcel", 4711)]),
        ("Any flights to Rome from San Juan?", [("search_flights", "San Juan", "Rome")]),
        ("Set the fan to very high.", [("set_fan", "very_high")]),
        (
            "Send Ana a message saying I am late",
            "Shall I send message, with “Ana” as the recipient and “I am late” as the text?",
        ),
        ("Send Ana a message saying I am late|Yes", [("send_message", "Ana", "I am late")]),
        ("Send Ana a message saying I am late|No", "All right, I have done nothing."),
    ],
)
def test_tools_with_no_examples(turns, expected):
    reader = ActReader(Persona("x", {}, {}, {}, functions=TOOLS).tools)
    assert last_reply(reader, turns) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("What is the weather in Delhi?", [("get_weather", "Delhi")]),
        ("Will I need a jacket in Oslo?", [("get_weather", "Oslo")]),
        ("Is it chilly in Cape Town?", [("get_weather", "Cape Town")]),
        ("Is it raining in Lima?|And tomorrow?|What about Pune?", [("get_weather_tomorrow", "Pune")]),
        ("Could you tell me if it's snowing in Helsinki?", [("get_weather", "Helsinki")]),
        ("请告诉我德里今天的天气。", [("get_weather", "德里")]),
        ("明天哈尔滨会不会下雪？", [("get_weather_tomorrow", "哈尔滨")]),
        ("今天冷吗？", "请问是哪个城市？"),
        ("What is the population of Delhi?", None),
    ],
)
async def test_the_forecaster(engines, turns, expected):
    reader = await PersonaModel(engines.llm, PERSONAS["forecaster"]).learn_examples()
    assert last_reply(reader, turns) == expected
