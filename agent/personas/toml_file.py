"""Reads a persona that is written in TOML. docs/personas.md has the format."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    StrictBool,
    ValidationError,
    WrapValidator,
    model_validator,
)

from agent.errors import AgentError, Phrase
from agent.personas.facts import FactSheet
from agent.personas.keywords import PLACEHOLDER, PLAIN
from agent.personas.mcp.server import McpServer
from agent.personas.mcp.settings import ServerSettings
from agent.personas.persona import Persona
from agent.personas.schema_tool import SchemaTool
from agent.personas.simulated import Simulation
from agent.text.fields import Model, Text, must_be, one_of, whole
from agent.text.files import read_text
from agent.text.validation import FieldError, validated
from agent.text.words import LANGUAGES

T = TypeVar("T")

LARGEST_BYTES = 32_000
MOST_TOOLS = 20
MOST_EXAMPLES = 40  # for each tool
LONGEST_DELAY_MS = 30_000
_DEEPEST = 50
_TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
_TRY_SAYING = {"en": "Can you tell me … what you can do?", "zh": "请告诉我……你能做什么？"}
_NO_REQUESTS = FactSheet(other=PLAIN["other"])  # beside examples alone, any sentence would be like some
# tomllib's time and memory grow with the square of a key's parts.
_ENDLESS_KEY = re.compile(
    r"""^[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){50}""", re.M
)


def _by_language(given: Any, validate: Callable[[Any], T]) -> T:
    """One version serves both languages."""
    if isinstance(given, dict):
        if not given or given.keys() - set(LANGUAGES):
            raise ValueError(Phrase('must be text, or texts by language like { en = "…", zh = "…" }'))
        return validate(given)
    try:
        return validate(dict.fromkeys(LANGUAGES, given))
    except ValidationError as error:  # whose place would be "prompt.en", which the file does not have
        raise error.errors()[0].get("ctx", {}).get("error") or ValueError(
            Phrase("must not be empty")
        ) from None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(Phrase("must not be empty"))
    return text.strip()


def _listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


def _as_json(schema: dict[str, Any]) -> dict[str, Any]:
    try:
        json.dumps(schema, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(Phrase("has a date, a time or a number that JSON cannot hold")) from None
    return schema


Line = Annotated[Text, AfterValidator(_not_blank)]
Lines = Annotated[list[Line], Field(min_length=1), BeforeValidator(_listed)]
ByLanguage = Annotated[dict[str, T], WrapValidator(_by_language)]
ToolName = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$"), must_be(Phrase("1 to 64 letters, digits, _ or -"))
]


class _Property(BaseModel):
    type: Annotated[list[Annotated[str, one_of(_TYPES)]], BeforeValidator(_listed)] = []
    enum: Annotated[list[Any], Field(min_length=1)] = []


class _Schema(BaseModel):
    """Only the parts that are read here. The rest goes to a hosted model as it is."""

    type: Annotated[Literal["object"], one_of(["object"])]
    properties: dict[str, _Property] = {}
    required: list[str] = []

    @model_validator(mode="after")
    def _requires_its_own(self) -> Self:
        for name in self.required:
            if name not in self.properties:
                raise FieldError("required", cause=_no_parameter(name))
        return self


class ToolTable(Model):
    name: ToolName
    description: Text = ""
    read_only: Annotated[StrictBool, must_be(Phrase("true or false"))] = False
    delay_ms: Annotated[int, whole(LONGEST_DELAY_MS)] = 0
    result: ByLanguage[Lines]
    expected: ByLanguage[Lines] | None = None
    parameters: Annotated[dict[str, Any], AfterValidator(_as_json)] = {"type": "object", "properties": {}}
    examples: Annotated[list[Line], Field(max_length=MOST_EXAMPLES)] = []
    ask: dict[str, ByLanguage[Line]] = {}

    def tool(self, path: str) -> SchemaTool:
        known = validated(_Schema, self.parameters, f"{path}.parameters").properties
        quoting = {"result": self.result, "expected": self.expected or {}, "examples": {"": self.examples}}
        named = {
            field: PLACEHOLDER.findall(" ".join(line for lines in versions.values() for line in lines))
            for field, versions in quoting.items()
        }
        for field, quoted in (named | {"ask": list(self.ask)}).items():
            if unknown := [name for name in quoted if name not in known]:
                raise AgentError(
                    "%(field)s %(cause)s.", field=f"{path}.{field}", cause=_no_parameter(unknown[0])
                )
        properties = self.parameters.get("properties", {})
        defaults = {name: each["default"] for name, each in properties.items() if "default" in each}
        return SchemaTool(
            self.name,
            self.description,
            self.parameters,
            Simulation(self.result, defaults, self.delay_ms).run,
            read_only=self.read_only,
            expected=Simulation(self.expected or self.result, defaults, 0).result,
            examples=self.examples,
            ask=self.ask,
            simulated=True,
        )


class PersonaTable(Model):
    """All that a pasted persona may have. Nothing here reaches a file, a program or the network."""

    title: ByLanguage[Line] | None = None
    prompt: ByLanguage[Line]
    description: ByLanguage[Line] = {}
    try_saying: ByLanguage[Line] = _TRY_SAYING
    suggestions: ByLanguage[Lines] = {}
    vocabulary: ByLanguage[Lines] = {}
    tools: Annotated[list[ToolTable], Field(max_length=MOST_TOOLS)] = []

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for place, tool in enumerate(self.tools):
            if any(tool.name == other.name for other in self.tools[:place]):
                raise FieldError("tools", place, "name", cause=Phrase("is also an earlier tool's name"))
        return self

    def persona(self, name: str) -> Persona:
        return Persona(
            name,
            self.title or {"en": name},
            self.prompt,
            self.try_saying,
            vocabulary=self.vocabulary,
            functions=[table.tool(f"tools[{place}]") for place, table in enumerate(self.tools)],
            sheet=_NO_REQUESTS if any(table.examples for table in self.tools) else None,
            description=self.description,
            suggestions=self.suggestions,
        )


class FileTable(PersonaTable):
    mcp: ServerSettings | None = None


def read_persona(file: Path) -> Persona:
    """Its name is the file's."""
    table = validated(FileTable, _tables(read_text(file, LARGEST_BYTES, file.name)))
    persona = table.persona(file.stem)
    if not table.mcp:
        return persona
    server = McpServer(table.mcp, file.absolute().parent)
    return replace(persona, server=server, sheet=_NO_REQUESTS if table.mcp.examples else persona.sheet)


def parse_persona(text: str, name: str) -> Persona:
    """For text from anyone, such as a visitor to the page."""
    if len(text.encode(errors="replace")) > LARGEST_BYTES:
        raise AgentError(Phrase("It is larger than %(most)s bytes.", most=f"{LARGEST_BYTES:,}"))
    return validated(PersonaTable, _tables(text.removeprefix("\ufeff"))).persona(name)


def _tables(text: str) -> Mapping[str, Any]:
    # Text that is copied from a web page or a chat comes with no-break spaces, or inside a code fence.
    text = text.replace("\xa0", " ")
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```\w*[ \r]*$", "", text)
    try:
        if _ENDLESS_KEY.search(text) or _depth(tables := tomllib.loads(text)) > _DEEPEST:
            raise RecursionError
        return tables
    except RecursionError:
        raise AgentError(Phrase("It is nested too deeply.")) from None
    except ValueError as error:
        raise AgentError(Phrase("It is not valid TOML: %(cause)s.", cause=str(error)[:200])) from None


def _depth(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inside), default=0)


def _no_parameter(name: str) -> str:
    return Phrase(
        "names %(name)s, which is not in the properties of the tool's parameters", name=repr(name[:40])
    )
