"""The values that one message gives for a tool's parameters."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from agent.personas import clock
from agent.personas.dialogue.phrasing import CORRECTS, WANTS_NONE, is_refused
from agent.personas.slots import ClockTime, Count, ListOf, Number, Slot, Text, YesNo
from agent.personas.slots.mention import Mention
from agent.personas.slots.times import PEOPLE
from agent.personas.tools import Parameter, Tool

_CORRECTION = re.compile(
    rf"(?:{PEOPLE})?(?:\W*(?:oh|um|or|{CORRECTS.pattern})){{0,3}}\W*(?:{CORRECTS.pattern})\W*"
)
Values = dict[str, list[Any]]  # by parameter: what was said and not taken back


def values_in(text: str, tool: Tool, asked: Parameter | None) -> Values:
    values: Values = {}
    apart = mentions_in(text, tool)
    for parameter in tool.spoken_parameters:
        slot = parameter.slot
        mentions = [m for m in _own_mentions(parameter, text, tool, asked) if (parameter, m) in apart]
        expected = parameter is asked or _is_only_number(parameter, tool)
        others = [m for other, m in apart if other is not parameter and m.sure]
        free = [
            m
            for m in mentions
            if isinstance(slot, Text | ListOf | Number) or not any(map(m.overlaps, others))
        ]
        meant = [m for m in mentions if m.sure or (m in free and (expected or _corrects(m, mentions, text)))]
        if isinstance(slot, ListOf):
            if parameter is asked and WANTS_NONE.search(text):
                values[parameter.name] = [[]]
            elif items := _items(slot, meant, text):
                values[parameter.name] = [items]
            continue
        standing = [m for m in meant if m is meant[-1] or not CORRECTS.search(text[m.end : meant[-1].start])]
        if standing:
            said = standing[-1:] if isinstance(slot, YesNo) else standing
            values[parameter.name] = list(dict.fromkeys(mention.value for mention in said))
    return values


def combined(earlier: Values, later: Values, text: str, tool: Tool) -> Values:
    """A later value replaces an earlier one. A list grows instead, and loses only what `text` refuses."""
    values = earlier | later
    for parameter in tool.parameters:
        if isinstance(parameter.slot, ListOf) and parameter.name in earlier:
            refused = [m.value for m in parameter.slot.mentions(text) if is_refused(text, m.start, m.end)]
            added = later.get(parameter.name, [[]])[0]
            replaced = added and not refused and _is_correction(text)
            kept = [] if replaced else earlier[parameter.name][0]
            values[parameter.name] = [[item for item in kept if item not in refused + added] + added]
    return values


def mentions_in(text: str, tool: Tool) -> list[tuple[Parameter, Mention]]:
    """All of them, refused ones too, in the order of the text. One inside a longer, sure one is left out."""
    found = [(p, mention) for p in tool.spoken_parameters for mention in _all_mentions(p.slot, text)]
    apart = [(p, m) for p, m in found if not any(q is not p and _hides(other, m, p) for q, other in found)]
    return sorted(apart, key=lambda pair: pair[1].start)


def _hides(longer: Mention, mention: Mention, parameter: Parameter) -> bool:
    """The 14 of "the 14th of May" is no time, but the "tonight" of "8 tonight" is still a day."""
    inside = longer.start <= mention.start and mention.end <= longer.end
    shorter = mention.end - mention.start < longer.end - longer.start
    return longer.sure and inside and shorter and isinstance(parameter.slot, Count | ClockTime)


def _all_mentions(slot: Slot, text: str) -> tuple[Mention, ...]:
    return _cached_mentions(slot, text, clock.today())


@lru_cache(maxsize=1024)  # every draft reads the open request's earlier turns again
def _cached_mentions(slot: Slot, text: str, _today: date) -> tuple[Mention, ...]:
    return tuple(slot.mentions(text))


def _mentions(slot: Slot, text: str) -> tuple[Mention, ...]:
    """A refusal removes a value, except that it makes a YesNo false."""
    return tuple(
        mention
        for mention in _all_mentions(slot, text)
        if isinstance(slot, YesNo) or not is_refused(text, mention.start, mention.end)
    )


def _own_mentions(parameter: Parameter, text: str, tool: Tool, asked: Parameter | None) -> list[Mention]:
    """The parameter's mentions, except those of another Number or list that was named or asked for."""
    mentions = _mentions(parameter.slot, text)
    if isinstance(parameter.slot, Number) and any(mention.sure for mention in mentions):
        return list(mentions)
    if not isinstance(parameter.slot, Count | Number | ListOf):
        return list(mentions)
    taken = [
        mention
        for other in tool.parameters
        if other is not parameter and isinstance(other.slot, Number | ListOf)
        for mention in _mentions(other.slot, text)
        if mention.sure or other is asked
    ]
    return [m for m in mentions if not any(m.start < other.end and other.start < m.end for other in taken)]


def _is_only_number(parameter: Parameter, tool: Tool) -> bool:
    numbers = [other for other in tool.parameters if isinstance(other.slot, Count | Number | ClockTime)]
    return isinstance(parameter.slot, Number) and numbers == [parameter]


def _items(slot: ListOf, meant: Sequence[Mention], text: str) -> list[Any]:
    """A correction takes back only the item before it: "ham and olives, no, onions" keeps the ham."""
    everything = slot.mentions(text)
    items: list[Any] = []
    for mention, following in zip_longest(everything, everything[1:]):
        if is_refused(text, mention.start, mention.end):
            items = [item for item in items if item != mention.value]
        elif mention in meant and not (
            following in meant and _is_correction(text[mention.end : following.start])
        ):
            if mention.sure and mention.value in items:
                continue
            if CORRECTS.fullmatch(str(mention.value)):  # in free text, the "no" is read as an item
                del items[-1:]
            else:
                items.append(mention.value)
    return items


def _is_correction(text: str) -> bool:
    return any(word != "to" for word in CORRECTS.findall(text))


def _corrects(mention: Mention, mentions: Sequence[Mention], text: str) -> bool:
    """Whether the mention corrects an earlier one, as "four" does in "for two, no, four"."""
    before = [other for other in mentions if other.sure and other.end <= mention.start]
    return bool(before and _CORRECTION.fullmatch(text[before[-1].end : mention.start]))


def loose_numbers(text: str, tool: Tool) -> list[Mention]:
    """The numbers that no parameter is sure of."""
    said = mentions_in(text, tool)
    numbers = [m for p, m in said if isinstance(p.slot, Count) and not is_refused(text, m.start, m.end)]
    # The "one" of "the first one" is no number.
    numbers = [
        m
        for m in numbers
        if m.value != 1 or re.search(r"(?:^|\b(?:to|it|just|only|need|want) |, )$", text[: m.start])
    ]
    return [number for number in numbers if not any(m.sure and m.overlaps(number) for _, m in said)]


def fits(parameter: Parameter, value: Any) -> bool:
    try:
        parameter.slot.checked(value)
    except ValueError:
        return False
    return True
