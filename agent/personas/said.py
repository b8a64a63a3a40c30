"""The values that one message gives for a tool's parameters."""

from functools import lru_cache
from typing import Any

from agent.personas.phrasing import CORRECTS, blanked, is_only_politeness, is_refused
from agent.personas.slots import Mention, Slot
from agent.personas.tools import Parameter, Tool

Values = dict[str, list[Any]]  # by parameter: what was said and not taken back


def values_in(text: str, tool: Tool, asked: Parameter | None) -> Values:
    values = {}
    for parameter in tool.parameters:
        mentions = _mentions(parameter.slot, text)
        meant = [m for m in mentions if m.sure or parameter is asked or _corrects(m, mentions, text)]
        standing = [m for m in meant if m is meant[-1] or not CORRECTS.search(text[m.end : meant[-1].start])]
        if standing:
            values[parameter.name] = list(dict.fromkeys(mention.value for mention in standing))
    return values


def says_nothing_else(text: str, tool: Tool) -> bool:
    places = [(m.start, m.end) for parameter in tool.parameters for m in _mentions(parameter.slot, text)]
    return is_only_politeness(blanked(text, places))


@lru_cache(maxsize=1024)  # every draft reads the open request's earlier turns again
def _mentions(slot: Slot, text: str) -> tuple[Mention, ...]:
    return tuple(
        mention for mention in slot.mentions(text) if not is_refused(text, mention.start, mention.end)
    )


def _corrects(mention: Mention, mentions: tuple[Mention, ...], text: str) -> bool:
    """As the bare "four" does in "for two, no, four"."""
    before = [other for other in mentions if other.sure and other.end <= mention.start]
    between = text[before[-1].end : mention.start].strip(" ,.，。") if before else ""
    return CORRECTS.fullmatch(between) is not None
