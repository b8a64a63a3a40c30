"""Whom a visitor can talk to: the built-in personas, the files in SPECDEMO_PERSONAS, and one of their own."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from django.conf import settings

from agent.environment import environment
from agent.errors import AgentError
from agent.personas.persona import Persona
from agent.personas.registry import PERSONAS, load_persona, persona_files
from agent.personas.tools import Tool
from specdemo.serving import pasted_personas
from specdemo.serving.tool_loop import on_tool_loop
from specdemo.storage.database import in_query_thread

logger = logging.getLogger(__name__)
_unloaded: list[str] = []


@cache
def personas() -> dict[str, Persona]:
    """Those that everyone has. A file may replace a built-in one, but not another file."""
    found, files = dict(PERSONAS), dict[str, Path]()
    _unloaded.clear()
    for file in persona_files(environment().personas or settings.HOME / "personas"):
        try:
            persona = load_persona(file)
            if files.setdefault(persona.name, file) != file:
                raise AgentError(
                    "The persona %(file)s does not load: %(other)s has the same name.",
                    file=file,
                    other=files[persona.name].name,
                )
        except AgentError as error:
            logger.error("%s", error)
            _unloaded.append(file.name)
        else:
            moved = [each if isinstance(each, Tool) else on_tool_loop(each) for each in persona.functions]
            found[persona.name] = replace(persona, functions=moved)
    return found


def unloaded_files() -> list[str]:
    """Only their names. A cause may quote a secret from the file, so it goes to the terminal alone."""
    personas()
    return _unloaded


def personas_of(visitor: str) -> dict[str, Persona]:
    if text := visitor and pasted_personas.text_of(visitor):
        with suppress(AgentError):  # an upgrade may refuse it. Its text stays on the page, to be mended
            pasted = pasted_personas.persona_in(text)
            return {**personas(), pasted.name: pasted}
    return personas()


def persona_named(name: str, visitor: str = "") -> Persona:
    """With a `visitor` it may wait for the database, so call it in a thread."""
    known = personas() if name in personas() else in_query_thread(lambda: personas_of(visitor))
    if name not in known:
        raise AgentError(
            "persona must be one of %(choices)s, not %(name)s.",
            choices=", ".join(known),
            name=repr(name[:40]),
        )
    return known[name]
