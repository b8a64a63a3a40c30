"""The personas of this installation: the built-in ones, and the files in SPECDEMO_PERSONAS."""

import logging
from dataclasses import replace
from functools import cache

from django.conf import settings

from agent.environment import environment
from agent.errors import AgentError
from agent.personas.persona import Persona
from agent.personas.registry import PERSONAS, load_persona, persona_files
from agent.personas.tools import Tool
from specdemo.serving.tool_loop import on_tool_loop

logger = logging.getLogger(__name__)


@cache
def personas() -> dict[str, Persona]:
    found = dict(PERSONAS)
    for file in persona_files(environment().personas or settings.HOME / "personas"):
        try:
            persona = load_persona(file)
            found[persona.name] = replace(
                persona,
                functions=[
                    each if isinstance(each, Tool) else on_tool_loop(each) for each in persona.functions
                ],
            )
        except AgentError as error:
            logger.error("%s", error)
    return found


def persona_named(name: str) -> Persona:
    if name not in personas():
        raise AgentError(
            "persona must be one of %(choices)s, not %(name)s.",
            choices=", ".join(personas()),
            name=repr(name[:40]),
        )
    return personas()[name]
