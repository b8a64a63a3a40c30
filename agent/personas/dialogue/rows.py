"""Which of the user's rows a change or a cancellation is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.personas.desk import Record
from agent.personas.dialogue.lexicon import blanked
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.values import Value, values_in
from agent.personas.slots import ClockTime, Name, Quantity
from agent.personas.slots.mention import any_of
from agent.personas.slots.times import minutes_of
from agent.personas.tools import Tool

ROW = re.compile(r"\b(?:booking|reservation|table|order|drink|1)s?\b|预[订定约]|订[位单的]|桌|位子")
ALL = re.compile(
    r"\b(?:all|both|everything|whole|entire|bookings|reservations|orders|them|the lot)\b|都|全|所有|整个"
)
_SOME = re.compile(r"\d(?= of (?:th|my))|(?<=其中)\d杯?")
_SOME_OFF = re.compile(
    rf"{_SOME.pattern}|(?<=cancel |remove )\d|(?<=drop |take )\d|(?<=[消退少掉来要])\d杯|\d (?:less|fewer)"
)
_NUMBERED = re.compile(
    r"(?:\b(?:booking|reservation|order) (?:number |#)?|#|预订|订单)(\d+)(?![\d:点位个人]| ?[ap]m| pe)"
)
_BY_AGE = {
    r"\bfirst\b|[第头]1|前面": 0,
    r"\bsecond\b(?! th)|第2": 1,
    r"\bthird\b|第3": 2,
    r"\b(?:last|latest|new)\b|最后1?|刚才": -1,
}
_BY_TIME = {r"(?<=the )earl(?:y|ier)|\blunch|早的": 0, r"(?<=the )later?\b|晚的": -1}


@dataclass(frozen=True)
class Reference:
    rows: tuple[Record, ...]
    rest: str  # the text, without the number or place that it gave the row
    is_named: bool  # by a value, a number or a place, or as all of them
    some: int = 0  # how many of the row's items are meant, if not all


def referred(text: str, tool: Tool, scene: Scene, naming: Sequence[Value]) -> Reference:
    """If no row is named, it is the one just written, or else this conversation's, or else any."""
    rows = sorted(scene.of(tool), key=lambda row: row.number)
    own = [row for row in rows if row in scene.own(tool)] or rows
    changer = scene.sibling(tool, "change")
    has_items = bool(changer and changer.quantity)
    count = (_SOME if tool.amends else _SOME_OFF).search(text) if has_items else None
    some, text = (int(count[0][0]), blanked(text, [count.span()])) if count else (0, text)
    if number := _NUMBERED.search(text):  # as the page shows it, or else counted from the first
        found = [row for row in rows if row.number == int(number[1])] or rows[int(number[1]) - 1 :][:1]
        return Reference(
            tuple(found or own), blanked(text, [number.span(1)] if found else []), bool(found), some
        )
    bare = blanked(text, (each.span for each in row_values(text, tool, scene)))
    for places, ordered in ((_BY_AGE, own), (_BY_TIME, sorted(own, key=_day_and_time))):
        for words, place in places.items():
            if (said := re.search(words, bare)) and max(place, 0) < len(ordered):
                return Reference((ordered[place],), blanked(text, [said.span()]), True, some)
    # Two values of one parameter name two rows: "the latte and the tea".
    kinds = [[each for each in naming if each.parameter is p] for p in {each.parameter for each in naming}]
    fitting = [
        row for row in rows if kinds and all(any(v.names(row.details) for v in kind) for kind in kinds)
    ]
    fitting = [row for row in fitting if row in own] or fitting
    every = not some and bool(
        ALL.search(text) or (has_items and not tool.amends and not naming and re.search("order|单", text))
    )
    if fitting:
        return Reference(tuple(fitting), text, every or len(fitting) <= max(map(len, kinds)), some)
    if every:
        return Reference(tuple(own if has_items or "both" in text else rows), text, True)
    latest = [row for row in own if any(row.number == write.after.number for write in scene.last_writes)]
    return Reference(
        tuple(latest if latest and (has_items or not ROW.search(text)) else own), text, False, some
    )


def row_values(text: str, tool: Tool, scene: Scene) -> list[Value]:
    """The values that may name a row. In "the 7 booking", a bare number is a time."""
    creator = scene.sibling(tool, "create") or tool
    time = next((p for p in creator.parameters if isinstance(p.slot, ClockTime)), None)
    bare = blanked(text, (number.span(1) for number in _NUMBERED.finditer(text)))
    found = values_in(re.sub(r"(?<!at )(?<!for )\b1\b(?! ?[:ap])", " ", bare), creator, time)
    found += [  # "the Adams party" names a row only because one has that name
        Value(name, *said.span(), parameter=p)
        for p in creator.parameters
        if isinstance(p.slot, Name) and not any(each.parameter is p for each in found)
        for name in {row.details.get(p.name, "") for row in scene.of(tool)}
        for said in any_of([name]).finditer(re.sub(r"'s\b", "  ", text))
    ]
    return [each for each in found if not isinstance(each.parameter.slot, Quantity)]


def _day_and_time(row: Record) -> tuple[str, list[int]]:
    return row.details.get("day", ""), minutes_of(row.details.get("time", "12 pm"))
