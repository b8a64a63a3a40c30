"""Scenario files: a scripted user and scripted engines. docs/scenarios.md has the format."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from agent.conversation import events
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.runtime.fields import Fields
from agent.text.chat import ToolCall
from agent.text.files import read_text
from agent.text.words import LANGUAGES

LARGEST_FILE_BYTES = 1_000_000
LATEST_MS = 3_600_000


@dataclass(frozen=True)
class Timing:
    final_ms: int = 100
    first_token_ms: int = 400
    rest_ms: int = 100
    tts_ms: int = 200
    word_ms: int = 300
    tool_ms: int = 100


@dataclass(frozen=True)
class Utterance:
    at_ms: int
    until_ms: int
    text: str
    final_ms: int | None
    interims: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class ScriptedReply:
    when: str
    say: str
    tool: ToolCall | None = None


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


def load_scenario(path: Path) -> Scenario:
    text = read_text(path, LARGEST_FILE_BYTES)
    try:
        return parse_scenario(json.loads(text))
    except json.JSONDecodeError as error:
        raise AgentError(f"{path}: line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise AgentError(f"{path}: it is nested too deeply, or has a number that is too long.") from None
    except AgentError as error:
        raise AgentError(f"{path}: {error}") from None


def parse_scenario(data: Any) -> Scenario:
    top = Fields(data, "", [*(field.name for field in fields(Scenario)), "expect"])
    names = [field.name for field in fields(Timing)]
    given = top.object("timing", names)
    timing = Timing(**{name: given.whole(name, LATEST_MS) for name in names if name in given})
    user = top.objects("user", ["at_ms", "until_ms", "text", "interims", "final_ms"])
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
        replies=tuple(_reply(reply) for reply in top.objects("replies", ["when", "say", "tool"])),
        changes=tuple(
            (change.whole("at_ms", LATEST_MS), event)
            for change in top.objects("changes", ["at_ms", "note", "tools", "mode"], optional=True)
            for event in _changes(change)
        ),
        failing_requests=frozenset(top.list_of("failing_requests", int)),
    )


def _utterance(stretch: Fields, timing: Timing) -> Utterance:
    at_ms, until_ms = stretch.whole("at_ms", LATEST_MS), stretch.whole("until_ms", LATEST_MS)
    if until_ms <= at_ms:
        raise stretch.error("until_ms", "must be after at_ms")
    final_ms: int | None = timing.final_ms
    if "final_ms" in stretch:
        final_ms = None if stretch.values["final_ms"] is None else stretch.whole("final_ms", LATEST_MS)
    interims = stretch.objects("interims", ["at_ms", "text"], optional=True)
    timed = tuple((interim.whole("at_ms", LATEST_MS), interim.text("text")) for interim in interims)
    return Utterance(at_ms, until_ms, stretch.text("text"), final_ms, timed)


def _reply(reply: Fields) -> ScriptedReply:
    tool = reply.object("tool", ["name", "arguments"])
    call = ToolCall(tool.text("name"), tool.object("arguments").values) if "tool" in reply else None
    return ScriptedReply(reply.text("when", default=""), reply.text("say"), call)


def _changes(change: Fields) -> list[events.Change | ModeSwitch]:
    found: list[events.Change | ModeSwitch] = []
    if "note" in change:
        found.append(events.NoteAdded(change.text("note")))
    if "tools" in change:
        found.append(events.ToolsChanged(tuple(change.list_of("tools", str))))
    if "mode" in change:
        found.append(ModeSwitch(Settings().changed({"mode": change.values["mode"]}).mode))
    return found
