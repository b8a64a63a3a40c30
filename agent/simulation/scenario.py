"""Scenario files: a scripted user and scripted engines. docs/scenarios.md has the format."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from agent.conversation import events
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.fusion.policies import POLICIES
from agent.rag.findings import Findings
from agent.simulation.scripted_fusion import ScriptedSounds
from agent.simulation.scripted_rag import read_findings
from agent.text.chat import ToolCall
from agent.text.fields import Fields
from agent.text.files import read_text
from agent.text.words import LANGUAGES

T = TypeVar("T")

FORMAT = 1
LARGEST_FILE_BYTES = 1_000_000
LATEST_MS = 3_600_000
LONGEST_PROMPT_TOKENS = 10_000_000


@dataclass(frozen=True)
class Timing:
    final_ms: int = 100
    first_token_ms: int = 400
    rest_ms: int = 100
    tts_ms: int = 200
    word_ms: int = 300
    tool_ms: int = 100
    pass_ms: int = 40
    guess_ms: int = 8
    small_word_ms: int = 3
    large_word_ms: int = 15


@dataclass(frozen=True)
class Utterance:
    at_ms: int
    until_ms: int
    text: str
    final_ms: int | None
    interims: tuple[tuple[int, str], ...] = ()
    hearing: ScriptedSounds | None = None  # with one, the transcript is what the beam search makes of it


@dataclass(frozen=True)
class ScriptedReply:
    when: str
    say: str
    tool: ToolCall | None = None
    when_note: str = ""
    when_tool: str = ""
    rag: Findings | None = None


@dataclass(frozen=True)
class ModeSwitch:
    mode: str


@dataclass(frozen=True)
class Scenario:
    title: str
    language: str
    settings: Settings
    timing: Timing
    user: tuple[Utterance, ...]
    replies: tuple[ScriptedReply, ...]
    changes: tuple[tuple[int, events.Change | ModeSwitch], ...] = ()
    failing_requests: frozenset[int] = frozenset()
    prompt_tokens: int = 0
    prompt: str = ""  # with one, replies are written pass by pass
    fusion: str = "delayed"


def load_scenario(path: Path) -> Scenario:
    return load_json(path, LARGEST_FILE_BYTES, parse_scenario)


def load_json(path: Path, largest_bytes: int, parse: Callable[[Any], T]) -> T:
    """Every refusal starts with the path."""
    text = read_text(path, largest_bytes)
    try:
        return parse(json.loads(text))
    except json.JSONDecodeError as error:
        raise AgentError(f"{path}: line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise AgentError(f"{path}: it is nested too deeply, or has a number that is too long.") from None
    except AgentError as error:
        raise AgentError(f"{path}: {error}") from None


def parse_scenario(data: Any) -> Scenario:
    given = Fields(data)
    if "format" in given and (version := given.whole("format", 10**9)) > FORMAT:
        raise given.error("format", f"is {version}, and this specdemo reads up to {FORMAT}. Update specdemo")
    allowed = [*(field.name for field in fields(Scenario)), "format", "lesson", "expect"]
    top = Fields(in_language(data, given.choice("language", LANGUAGES)), "", allowed)
    names = [field.name for field in fields(Timing)]
    given = top.object("timing", names)
    timing = Timing(**{name: given.whole(name, LATEST_MS) for name in names if name in given})
    user = top.objects("user", ["at_ms", "until_ms", "text", "interims", "final_ms", "hearing"])
    utterances = [_utterance(stretch, timing) for stretch in user]
    for number in range(1, len(user)):
        if utterances[number].at_ms < utterances[number - 1].until_ms:
            raise user[number].error("at_ms", "must not be before the end of the stretch above it")
    return Scenario(
        title=top.text("title", default=""),
        language=top.choice("language", LANGUAGES),
        settings=Settings().changed(top.object("settings").values),
        timing=timing,
        user=tuple(utterances),
        replies=tuple(map(_reply, top.objects("replies", [field.name for field in fields(ScriptedReply)]))),
        changes=tuple(
            (change.whole("at_ms", LATEST_MS), event)
            for change in top.objects("changes", ["at_ms", "note", "tools", "mode"], optional=True)
            for event in _changes(change)
        ),
        failing_requests=frozenset(top.list_of("failing_requests", int)),
        prompt_tokens=top.whole("prompt_tokens", LONGEST_PROMPT_TOKENS) if "prompt_tokens" in top else 0,
        prompt=top.text("prompt", default=""),
        fusion=top.choice("fusion", list(POLICIES)) if "fusion" in top else Scenario.fusion,
    )


def is_translated(value: Any) -> bool:
    """Any value can be given once for each language, as {"en": …, "zh": …}."""
    return isinstance(value, dict) and bool(value) and set(value) <= set(LANGUAGES)


def in_language(value: Any, language: str) -> Any:
    if is_translated(value):
        return in_language(value.get(language, next(iter(value.values()))), language)
    if isinstance(value, dict):
        return {name: in_language(item, language) for name, item in value.items()}
    return [in_language(item, language) for item in value] if isinstance(value, list) else value


def _utterance(stretch: Fields, timing: Timing) -> Utterance:
    at_ms, until_ms = stretch.whole("at_ms", LATEST_MS), stretch.whole("until_ms", LATEST_MS)
    if until_ms <= at_ms:
        raise stretch.error("until_ms", "must be after at_ms")
    final_ms: int | None = timing.final_ms
    if "final_ms" in stretch:
        final_ms = None if stretch.values["final_ms"] is None else stretch.whole("final_ms", LATEST_MS)
    interims = stretch.objects("interims", ["at_ms", "text"], optional=True)
    timed = tuple((interim.whole("at_ms", LATEST_MS), interim.text("text")) for interim in interims)
    hearing = (
        ScriptedSounds.read(stretch.object("hearing", ["sounds", "words", "width"]))
        if "hearing" in stretch
        else None
    )
    return Utterance(at_ms, until_ms, stretch.text("text"), final_ms, timed, hearing)


def _reply(reply: Fields) -> ScriptedReply:
    tool = reply.object("tool", ["name", "arguments"])
    call = ToolCall(tool.text("name"), tool.object("arguments").values) if "tool" in reply else None
    rag = read_findings(reply.object("rag", ["passages", "drafts"])) if "rag" in reply else None
    conditions = {name: reply.text(name, default="") for name in ("when", "when_note", "when_tool")}
    return ScriptedReply(say=reply.text("say"), tool=call, rag=rag, **conditions)


def _changes(change: Fields) -> list[events.Change | ModeSwitch]:
    found: list[events.Change | ModeSwitch] = []
    if "note" in change:
        found.append(events.NoteAdded(change.text("note")))
    if "tools" in change:
        found.append(events.ToolsChanged(tuple(change.list_of("tools", str))))
    if "mode" in change:
        found.append(ModeSwitch(Settings().changed({"mode": change.values["mode"]}).mode))
    return found
