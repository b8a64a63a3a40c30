"""Reads what is to be different in a row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.personas.desk import Record
from agent.personas.dialogue.phrasing import blanked, is_refused, places_of
from agent.personas.dialogue.requests import Request, quantity_of
from agent.personas.dialogue.said import Values, fits, loose_numbers, mentions_in, values_in
from agent.personas.slots import ClockTime, Count, Menu
from agent.personas.slots.mention import Mention
from agent.personas.slots.menu import NONE
from agent.personas.slots.times import minutes_of
from agent.personas.tools import Parameter, Tool

# After a value, these words show that it names a row: "the 7 pm booking".
NAMES_AFTER = re.compile(r"(?:'s)? (?:booking|reservation|table|1\b|order)|的|那|[杯份]?[改换]")
_REMOVES = re.compile(r"\b(?:cancel|delete|forget|scrap|rid of)(?: the| my| that)? $|取消$")
_TOTAL = re.compile(r" (?:in total|total|altogether|in all|now)")


def has(row: Record, parameter: Parameter, value: Any) -> bool:
    held = row.details.get(parameter.name)
    if held is None or not fits(parameter, value) or not fits(parameter, held):
        return False
    said, held = (str(parameter.slot.checked(each)).casefold() for each in (value, held))
    return f" {held}".endswith(f" {said}")  # "the tea" is the green tea


def removals(text: str, tool: Tool, row: Record | None) -> Values:
    """The details that are taken off a row, as by "no sugar" and "cancel the window seat"."""
    return {
        p.name: [NONE]
        for p, m in mentions_in(text, tool)
        if isinstance(p.slot, Menu)
        and p.slot.removable
        and (
            is_refused(text, m.start, m.end)
            or (_REMOVES.search(text[: m.start]) and not NAMES_AFTER.match(text, m.end))
        )
        and (row is None or p.name not in row.details or has(row, p, m.value))
    }


def change_request(
    text: str, tool: Tool, row: Record | None, naming: Sequence[Mention], asked: Parameter | None = None
) -> Request:
    """`naming` are the mentions that name the row, and so are not its new values."""
    details = row.details if row else {}
    topics = [p for p in tool.spoken_parameters if places_of([p.name, *p.slot.names], text)]
    topics += [p for p, m in mentions_in(text, tool) if m in naming and has(row, p, m.value)] if row else []
    moves = {
        p.name: move for p in tool.spoken_parameters if (move := p.slot.moved(text, details.get(p.name)))
    }
    rest = blanked(text, [(m.start, m.end) for m in (*naming, *moves.values())])
    said = (
        removals(text, tool, row)
        | {name: [move.value] for name, move in moves.items()}
        | values_in(rest, tool, asked)
    )
    # A value that the row already has is the old one, as in "9 pm instead of 8 pm".
    new = {
        p.name: [value for value in said[p.name] if not (row and _is_same(row, p, value))] or said[p.name]
        for p in tool.spoken_parameters
        if p.name in said
    }
    request = Request(tool, new, rows=(row,) if row else ())
    numbers = [
        number
        for number in loose_numbers(rest, tool)
        if not re.match(r" of (?:the|them|my|those)", rest[number.end :])
    ]
    is_total = numbers and _TOTAL.match(rest, numbers[-1].end)  # "two more, so six in total"
    if numbers and not asked and (is_total or not (moves or (new and quantity_of(tool)))):
        return _with_number(request, numbers[-1].value, topics, details)
    if (
        len(new) == 1
        and not topics
        and re.search(r"\bmake (?:it|that) \d+\W*$", text)
        and not quantity_of(tool)
    ):
        return _with_number(
            replace(request, values={}), next(iter(new.values()))[-1], [], details, count_first=True
        )
    return request if new else replace(request, topic=next(iter(topics), None))


def _is_same(row: Record, parameter: Parameter, value: Any) -> bool:
    return fits(parameter, value) and parameter.slot.checked(value) == row.details.get(parameter.name)


def _with_number(
    request: Request,
    number: int,
    topics: Sequence[Parameter],
    details: dict[str, Any],
    *,
    count_first: bool = False,
) -> Request:
    """The 9 of "change it to 9" may be people or a time. The agent offers the one that is nearer to 9."""
    numeric = [p for p in request.tool.spoken_parameters if isinstance(p.slot, Count | ClockTime)]
    free = [p for p in numeric if p.name not in request.values or (isinstance(p.slot, Count) and p in topics)]
    candidates = [p for p in free if p in topics] or [p for p in free if fits(p, number)]
    if not candidates:
        return request

    def distance(parameter: Parameter) -> float:
        held = details.get(parameter.name)
        if isinstance(parameter.slot, Count):
            return abs(number - (held or number)) / (3 if count_first else 1) + 0.1
        return abs(number % 12 - minutes_of(held)[0] / 60 % 12) if held else number

    chosen = min(candidates, key=distance)
    sure = len(candidates) == 1 or (count_first and isinstance(chosen.slot, Count))
    return replace(request, values=request.values | {chosen.name: [number]}, sure=sure)
