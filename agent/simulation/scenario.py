"""Scenario files: a scripted user and scripted engines. docs/scenarios.md has the format."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    StrictBool,
    StrictInt,
    TypeAdapter,
    ValidateAs,
    model_validator,
)

from agent.conversation import events
from agent.conversation.repair import Reuse
from agent.conversation.settings import CHOICES, Settings
from agent.errors import AgentError, Phrase
from agent.text.chat import ToolCall
from agent.text.fields import Items, KnownKeys, Model, OptionalText, Text, number, one_of, whole
from agent.text.files import read_text
from agent.text.validation import FieldError, json_fault, validated
from agent.text.words import LANGUAGES

T = TypeVar("T")

FORMAT = 1
LARGEST_FILE_BYTES = 1_000_000
LATEST_MS = 3_600_000
LONGEST_PROMPT_TOKENS = 10_000_000
REUSE = {
    "nothing": Reuse(),
    "audio": Reuse(audio=True),  # as with a hosted model
    "everything": Reuse(audio=True, tokens=True, voice_is_free=True),  # as with the local engines
}

Milliseconds = Annotated[int, whole(LATEST_MS)]
Language = Annotated[str, one_of(LANGUAGES), Field(default=LANGUAGES[0])]


@dataclass(frozen=True)
class ModeSwitch:
    mode: str


TimedChange = tuple[int, events.Change | ModeSwitch]


class _Header(BaseModel):
    """What must be known before the rest of the file can be read."""

    format: Annotated[int, whole(10**9)] = FORMAT
    language: Language


class _Interim(Model):
    at_ms: Milliseconds
    text: Text


class _Tool(Model):
    name: Text
    arguments: dict[str, Any] = Field(default={})
    result: Text = "done"
    read_only: StrictBool = False
    expected: OptionalText = None


@dataclass(frozen=True)
class ScriptedCall(ToolCall):
    result: str = "done"
    read_only: bool = False
    expected: str | None = None


class _Change(Model):
    at_ms: Milliseconds
    note: Annotated[Any, ValidateAs(Text, events.NoteAdded)] = None
    tools: Annotated[Any, ValidateAs(Items[str], events.ToolsChanged)] = None
    mode: Annotated[Any, one_of(CHOICES["mode"], ModeSwitch)] = None

    @model_validator(mode="before")
    @classmethod
    def _needs_no_time_if_empty(cls, given: Any) -> Any:
        return {"at_ms": 0} if isinstance(given, dict) and given.keys() <= {"at_ms"} else given


def _timed_changes(changes: tuple[_Change, ...]) -> tuple[TimedChange, ...]:
    return tuple((c.at_ms, event) for c in changes for event in (c.note, c.tools, c.mode) if event)


# These are plain dataclasses, so only a file is checked. Sliders and advice may go beyond a file's limits.


@dataclass(frozen=True)
class Timing(KnownKeys):
    final_ms: Milliseconds = 100
    first_token_ms: Milliseconds = 400
    rest_ms: Milliseconds = 100
    tts_ms: Milliseconds = 200
    word_ms: Milliseconds = 300
    tool_ms: Milliseconds = 100


@dataclass(frozen=True)
class ScriptedPrediction(KnownKeys):
    at_ms: Milliseconds
    text: Text
    confidence: Annotated[float, number(1)] = 1


@dataclass(frozen=True)
class Utterance(KnownKeys):
    at_ms: Milliseconds
    until_ms: Milliseconds
    text: Text
    final_ms: Milliseconds | None = None  # None: the final transcript never comes
    interims: Items[Annotated[tuple[int, str], ValidateAs(_Interim, attrgetter("at_ms", "text"))]] = ()
    end_chance: Annotated[float | None, number(1)] = None  # the end detector's answer after this stretch
    predictions: Items[ScriptedPrediction] = ()

    @model_validator(mode="after")
    def _ends_after_its_start(self) -> Self:
        if self.until_ms <= self.at_ms:
            raise FieldError("until_ms", cause=Phrase("must be after at_ms"))
        return self


@dataclass(frozen=True)
class ScriptedReply(KnownKeys):
    when: Annotated[Text, Field(default="")]
    say: Text
    tool: Annotated[ScriptedCall | None, ValidateAs(_Tool, lambda tool: ScriptedCall(**dict(tool)))] = None
    when_note: Text = ""
    when_tool: Text = ""


def _in_order(user: tuple[Utterance, ...]) -> tuple[Utterance, ...]:
    for index, (earlier, later) in enumerate(pairwise(user), 1):
        if later.at_ms < earlier.until_ms:
            raise FieldError(
                index, "at_ms", cause=Phrase("must not be before the end of the stretch above it")
            )
    return user


IN_ORDER = AfterValidator(_in_order)


@dataclass(frozen=True)
class Scenario(KnownKeys):
    OTHER_KEYS = ("format", "lesson", "expect")

    title: Annotated[Text, Field(default="")]
    language: Language
    settings: Annotated[Settings, ValidateAs(dict[str, Any], Settings().changed), Field(default=Settings())]
    timing: Annotated[Timing, Field(default=Timing())]
    user: Annotated[Items[Utterance], IN_ORDER]
    replies: Items[ScriptedReply]
    changes: Annotated[tuple[TimedChange, ...], ValidateAs(Items[_Change], _timed_changes)] = ()
    failing_requests: Annotated[frozenset[int], ValidateAs(Items[StrictInt], frozenset)] = frozenset()
    prompt_tokens: Annotated[int, whole(LONGEST_PROMPT_TOKENS)] = 0
    reuse: Annotated[str, one_of(tuple(REUSE))] = "nothing"

    @property
    def can_act(self) -> bool:
        return any(reply.tool and not reply.tool.read_only for reply in self.replies)


AnyScenario = TypeVar("AnyScenario", bound=Scenario)


def load_json(path: Path, largest_bytes: int, parse: Callable[[Any], T], name: str = "") -> T:
    """Errors start with `name`, or else with the path."""
    name = name or str(path)
    text = read_text(path, largest_bytes, name)
    try:
        return parse(json.loads(text))
    except json.JSONDecodeError as error:
        cause: str = Phrase(
            "line %(line)s is not valid JSON: %(cause)s.", line=error.lineno, cause=json_fault(error)
        )
    except (RecursionError, ValueError):
        cause = Phrase("it is nested too deeply, or has a number that is too long.")
    except AgentError as error:
        cause = str(error)
    raise AgentError("%(name)s: %(cause)s", name=name, cause=cause)


def parse_as(kind: TypeAdapter[AnyScenario], data: Any) -> AnyScenario:
    """`agent.parse_scenario` gives the kind that has the keys of the other techniques too."""
    header = validated(_Header, data)
    if header.format > FORMAT:
        raise AgentError(
            "format is %(format)s, and this specdemo reads up to %(newest)s. Update specdemo.",
            format=header.format,
            newest=FORMAT,
        )
    data = in_language(data, header.language)
    scenario = validated(kind, data)
    user = (
        said if "final_ms" in given else replace(said, final_ms=scenario.timing.final_ms)
        for said, given in zip(scenario.user, data["user"], strict=True)
    )
    return replace(scenario, user=tuple(user))


def is_translated(value: Any) -> bool:
    """Any value can be given once for each language, as {"en": …, "zh": …}."""
    return isinstance(value, dict) and bool(value) and set(value) <= set(LANGUAGES)


def in_language(value: Any, language: str) -> Any:
    if is_translated(value):
        return in_language(value.get(language, next(iter(value.values()))), language)
    if isinstance(value, dict):
        return {name: in_language(item, language) for name, item in value.items()}
    return [in_language(item, language) for item in value] if isinstance(value, list) else value
