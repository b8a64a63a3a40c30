"""A persona that is written in TOML."""

import pytest

from agent import AgentError, Desk, MemoryRecords, ToolCall, load_persona
from agent.live.tool_calls import run_call
from agent.personas.registry import persona_files
from agent.personas.toml_file import LARGEST_BYTES, parse_persona

FORECAST = """
title = "Forecast"
prompt = "Answer in one short sentence."

[[tools]]
name = "get_weather"
description = "Today's weather in a city."
read_only = true
delay_ms = 1
result = "It is 31 degrees and hazy in {city}."
parameters = { type = "object", properties = { city = { type = "string" } }, required = ["city"] }
"""
HAZY = '"It is 31 degrees and hazy in {city}."'


async def result_of(text, language="en", **arguments):
    tools = parse_persona(text, "forecast").tools
    return await run_call(ToolCall("get_weather", arguments), tools, Desk(MemoryRecords(), language))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_a_persona_of_its_name(tmp_path, encoding):
    (tmp_path / "weather.TOML").write_text(FORECAST, encoding=encoding, newline="\r\n")
    (persona,) = map(load_persona, persona_files(tmp_path))
    (tool,) = persona.tools
    assert (persona.name, persona.title["zh"], tool.read_only) == ("weather", "Forecast", True)
    assert tool.schema == {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


@pytest.mark.parametrize(
    "text", [f"```toml{FORECAST}```\n", FORECAST.replace(" ", "\xa0")], ids=["fence", "spaces"]
)
async def test_text_that_was_copied_from_a_page_reads_like_a_clean_file(text):
    assert (await result_of(text, city="Goa")).text == "It is 31 degrees and hazy in Goa."


def test_a_tool_may_act_unless_it_is_marked():
    assert parse_persona(FORECAST.replace("read_only = true", ""), "forecast").can_act


@pytest.mark.parametrize(
    ("result", "city", "said"),
    [
        (HAZY, "Delhi", "It is 31 degrees and hazy in Delhi."),
        (HAZY, r"{city} \1 %s", r"It is 31 degrees and hazy in {city} \1 %s."),
        (
            "'{city.__class__} {city!r} {city:>9999999} {0} {} {'",
            "x",
            "{city.__class__} {city!r} {city:>9999999} {0} {} {",
        ),
        ("""'{"in": "{city}"}'""", "Pune", '{"in": "Pune"}'),
        ('{ en = "Hot in {city}.", zh = "{city}很热。" }', "Pune", "Hot in Pune."),
    ],
)
async def test_a_result_quotes_the_arguments_and_the_rest_stays_text(result, city, said):
    assert (await result_of(FORECAST.replace(HAZY, result), city=city)).text == said


@pytest.mark.parametrize(("arguments", "cause"), [({}, "needs the city"), ({"city": 3}, "city must be text")])
async def test_a_bad_call_fails(arguments, cause):
    result = await result_of(FORECAST, **arguments)
    assert result.failed
    assert cause in result.text


@pytest.mark.parametrize(
    ("line", "expected"), [("", "It is 31 degrees and hazy in Goa."), ('expected = "Wet."', "Wet.")]
)
def test_an_act_is_expected_to_give_its_result_unless_the_file_says_otherwise(line, expected):
    (tool,) = parse_persona(FORECAST.replace("read_only = true", line), "forecast").tools
    assert tool.expected(**tool.checked({"city": "Goa"}, Desk(MemoryRecords(), "en"))) == expected


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('"Forecast"', '"Forecast', "not valid TOML.*line 2"),
        ("prompt =", "promt =", "'promt' is not one of the fields title, prompt"),
        ('"Answer in one short sentence."', '" "', "prompt must not be empty"),
        ('"Forecast"', '{ fr = "Météo" }', "title must be text, or texts by language"),
        ("read_only = true", 'read_only = "false"', r"tools\[0\].read_only must be true or false"),
        ("delay_ms = 1", "delay_ms = -1", r"tools\[0\].delay_ms must be a number from 0"),
        ('"get_weather"', '"get weather"', r"tools\[0\].name must be 1 to 64 letters"),
        ("{city}", "{town}", r"tools\[0\].result names 'town'"),
        (f"result = {HAZY}", "", r"tools\[0\].result is missing"),
        ('["city"]', '["town"]', r"parameters.required names 'town'"),
        ('"string"', '"str"', "properties.city.type.* must be one of string, integer"),
        ('"string"', '"string", default = 2027-01-01', "JSON cannot hold"),
        ("[[tools]]", "[tools]", "tools must be a list"),
        ("[[tools]]", '[[tools]]\nname = "get_weather"\nresult = "x"\n[[tools]]', "earlier tool's name"),
        ("title", "a." * 10_000 + "a", "nested too deeply"),
        ('type = "string"', "items." * 600 + "a = 1", "nested too deeply"),
        ('"Forecast"', "[" * 10_000, "nested too deeply"),
        ("title", "#" * LARGEST_BYTES, "larger than 32,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_cause(tmp_path, right, wrong, cause):
    text = FORECAST.replace(right, wrong)
    (tmp_path / "broken.toml").write_text(text, encoding="utf-8")
    with pytest.raises(AgentError, match=f"broken.toml does not load: .*{cause}"):
        load_persona(tmp_path / "broken.toml")
    with pytest.raises(AgentError, match=cause):
        parse_persona(text, "pasted")


def test_a_pasted_persona_cannot_name_a_server():
    with pytest.raises(AgentError, match="'mcp' is not one of the fields"):
        parse_persona(FORECAST + '[mcp]\ncommand = "true"', "pasted")


@pytest.mark.parametrize("name", ["bot.yaml", "bot.json", "bot.toml.txt"])
def test_a_file_in_another_form_is_named(tmp_path, name):
    for each in (name, "README.md", "_menu.json", ".DS_Store"):
        (tmp_path / each).write_text(FORECAST, encoding="utf-8")
    (file,) = persona_files(tmp_path)
    with pytest.raises(AgentError, match=f"{name} does not load: Only .toml and .py files are read"):
        load_persona(file)
