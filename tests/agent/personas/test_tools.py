from pathlib import Path
from typing import Literal

import pytest

from agent import PERSONAS
from agent.errors import AgentError
from agent.live.tool_calls import run_call
from agent.personas import restaurant
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.registry import load_persona, persona_files
from agent.personas.tools import Tool
from agent.text.chat import ToolCall
from agent.text.cues import unfinished_cue


async def paint(coats: int, colour: Literal["red", "blue"] | None = None, note: str = "") -> str:
    """Paint the wall."""
    return f"{coats} {colour}"


async def result_of(name, arguments):
    return await run_call(ToolCall(name, arguments), [Tool(paint)], Desk(MemoryRecords(), "en"))


def test_a_signature_is_a_schema():
    tool = Tool(paint)
    assert (tool.description, tool.schema["required"]) == ("Paint the wall.", ["coats"])
    assert tool.schema["properties"]["colour"] == {"type": "string", "enum": ["red", "blue"]}


async def test_arguments_are_read_as_models_write_them():
    assert (await result_of("paint", {"coats": "two", "colour": "Red", "note": None})).text == "2 red"


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("demolish", {}, "no tool named 'demolish'"),
        ("paint", {}, "needs the coats"),
        ("paint", {"coats": 1.5}, "coats must be a number"),
        ("paint", {"coats": True}, "coats must be a number"),
        ("paint", {"coats": 1, "colour": ["red"]}, "one of red, blue"),
        ("paint", {"coats": 1, "desk": "x"}, "takes no desk"),
    ],
)
async def test_a_bad_call_becomes_a_failed_result(name, arguments, cause):
    result = await result_of(name, arguments)
    assert result.failed and cause in result.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_copy_of_a_persona_loads_from_outside_the_package(tmp_path, encoding):
    source = Path(restaurant.__file__).read_text(encoding="utf-8").replace('"restaurant"', '"bistro"')
    (tmp_path / "My Bistro.PY").write_text(source, encoding=encoding, newline="\r\n")
    (persona,) = map(load_persona, persona_files(tmp_path))
    assert (persona.name, persona.tools[0].name, persona.title["zh"]) == ("bistro", "book_table", "餐厅")


def test_a_personas_path_can_be_a_string():
    assert load_persona(restaurant.__file__).name == "restaurant"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("PERSONA = (", "SyntaxError"),
        ("", "must set PERSONA"),
        ("PERSONA = Persona('x', 'X', 'Be nice', 'Hi')", "title must be by language"),
        ("E = {'en': 'x'}\nPERSONA = Persona('x', E, E, E, functions=[lambda what: 1])", "Give what"),
    ],
)
def test_a_broken_persona_is_refused_with_the_cause(tmp_path, source, cause):
    file = tmp_path / "broken.py"
    file.write_text(f"from agent.personas.persona import Persona\n{source}", encoding="utf-8")
    with pytest.raises(AgentError, match=f"broken.py does not load: .*{cause}"):
        load_persona(file)


def test_only_personas_with_a_tool_that_changes_something_can_act():
    assert {name for name, persona in PERSONAS.items() if persona.can_act} == {"restaurant", "cafe"}


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", ["assistant", "restaurant", "cafe", "librarian"])
def test_a_suggested_sentence_pauses_where_it_cannot_end(name, language):
    """Or else the adaptive wait would answer in the pause, and no draft would be discarded."""
    assert unfinished_cue(PERSONAS[name].try_saying[language].partition("…")[0])
