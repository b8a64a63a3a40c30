"""The values that a text gives for one tool's parameters, after its refusals and corrections."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Any

from agent.personas import clock
from agent.personas.dialogue.lexicon import blanked
from agent.personas.dialogue.phrasing import AGREES, CORRECTS, DECLINES, REFUSES_LAST, REFUSES_NEXT
from agent.personas.slots import ClockTime, Count, Day, ListOf, Menu, Number, Quantity, Slot, Text, YesNo
from agent.personas.slots.mention import Mention, any_of
from agent.personas.slots.slot import NONE
from agent.personas.slots.times import minutes_of
from agent.personas.tools import Parameter, Tool

Details = Mapping[str, Any]
_NUMERIC = Count | Number | ClockTime
_ALSO_REFUSED = re.compile(r",? n?or | and |[和或跟、]")
_SETS_A_NUMBER = re.compile(rf"(?:{CORRECTS.pattern}|\b(?:x|×|times|to|just|only|need|want|at|for))\W*$")
_BEFORE_THE_ITEM = re.compile(
    r"\s*(?:(?:x|×|more|extra|nice|regular|of|your|cups?|mugs?|pots?)\b\s*|[杯份个壶的])*"
)
_FAR_HOURS = 3  # "make it four" does not move a booking at 8 pm to 4 pm


@dataclass(frozen=True, kw_only=True)
class Value(Mention):
    parameter: Parameter
    refused: bool = False

    def names(self, details: Details) -> bool:
        """Whether a row has it. Loosely: "the tea" is the green tea."""
        said, held = (self.parameter.canonical(v) for v in (self.value, details.get(self.parameter.name)))
        return f" {held}".casefold().endswith(f" {said}".casefold())


@dataclass(frozen=True)
class Reading:
    values: dict[str, Any]
    rest: str  # the text, with the words that gave the values blanked
    unclear: Parameter | None = None  # it got two values, as in "at 7 or 8"
    sure: bool = True


def read(text: str, tool: Tool, asked: Parameter | None = None, held: Details | None = None) -> Reading:
    """`held` are the values so far: those of the row to change, or of an unfinished request."""
    said = values_in(text, tool, asked, held)
    bare = rest = blanked(text, (each.span for each in said))
    values: dict[str, Any] = {}
    unclear, sure = None, all(each.sure for each in said)
    for parameter in dict.fromkeys(each.parameter for each in said):
        own, old = [each for each in said if each.parameter is parameter], (held or {}).get(parameter.name)
        standing, marks = _standing(own, bare)
        rest, meant = blanked(rest, marks), [parameter.canonical(each.value) for each in standing]
        # In "from 8 to 9", the value that the row has is the old one.
        new = list(dict.fromkeys(value for value in meant if value != old)) or meant[:1]
        if isinstance(parameter.slot, ListOf):
            kept = (
                [] if CORRECTS.match(text) else [v for v in old or () if all(v != each.value for each in own)]
            )
            values[parameter.name] = kept + [each.value for each in standing if each.value is not None]
        elif len(new) > 1 and (tool.creates or re.search(r"\bor\b|或", bare)):
            unclear, rest = parameter, re.sub(r"\bor\b", "  ", rest)
        elif new:
            values[parameter.name], sure = new[-1], sure and len(new) == 1
        elif tool.amends and parameter.slot.removable and (old is None or own[-1].names(held or {})):
            values[parameter.name] = NONE
    return Reading(values, rest, unclear, sure)


def values_in(
    text: str, tool: Tool, asked: Parameter | None = None, held: Details | None = None
) -> list[Value]:
    """Refused ones too. The refusing words join the value's span, and a refused YesNo is its opposite."""
    said: list[Value] = []
    for each in mentioned(text, tool, asked, held):
        last = next((other for other in reversed(said) if other.end <= each.start), None)
        since, slot = last.end if last else 0, each.parameter.slot
        before, after = REFUSES_NEXT.search(text, since, each.start), REFUSES_LAST.match(text, each.end)
        if (
            last
            and last.refused
            and (last.parameter is each.parameter or slot.removable)
            and not re.search(r"\d", text[each.start : each.end])
        ):
            before = before or _ALSO_REFUSED.fullmatch(text, since, each.start)
        is_second = each.parameter.required and any(other.parameter is each.parameter for other in said)
        if before and before[0] == "no " and is_second and not isinstance(slot, ListOf):
            each = replace(each, sure=isinstance(slot, _NUMERIC))  # "for 5 no 6" is a correction
        elif before or after:
            each = replace(
                each, start=before.start() if before else each.start, end=after.end() if after else each.end
            )
            each = (
                replace(each, value=not each.value)
                if isinstance(slot, YesNo)
                else replace(each, refused=True)
            )
        said.append(each)
    return said


def mentioned(
    text: str, tool: Tool, asked: Parameter | None = None, held: Details | None = None
) -> list[Value]:
    """In the order of the text. Of two that share words, the longer stands."""
    found = [
        Value(**vars(each), parameter=parameter)
        for parameter in tool.spoken_parameters
        for each in _mentions(text, parameter, parameter is asked, held)
    ]
    said: list[Value] = []
    for each in sorted(found, key=lambda each: (each.start - each.end, each.parameter is not asked)):
        rivals = {type(other.parameter.slot) for other in said if other.overlaps(each)}
        # The "tonight" of "8 tonight" is still a day, and an iced mocha is iced.
        if (each.sure or each.parameter is asked) and rivals <= {
            {Day: ClockTime, YesNo: Menu}.get(type(each.parameter.slot))
        }:
            said.append(replace(each, sure=True))
    numbers = [each for each in found if isinstance(each.parameter.slot, _NUMERIC)]
    for span in sorted({each.span for each in numbers}):
        said.sort(key=lambda each: each.start)
        options = [each for each in numbers if each.span == span]
        if not any(map(options[0].overlaps, said)):
            said += _placed(options, text, tool, said, held or {})
    return sorted(said, key=lambda each: each.start)


def _standing(own: Sequence[Value], bare: str) -> tuple[list[Value], list[tuple[int, int]]]:
    """One parameter's values that were not refused or corrected, and the places of the correcting words."""
    standing: list[Value] = []
    spans: list[tuple[int, int]] = []
    for each in own:
        if each.refused:
            standing = [other for other in standing if other.value != each.value]
            continue
        since = max(other.end for other in own if other.end <= each.start) if standing else each.start
        marks = [mark.span() for mark in CORRECTS.finditer(bare, since, each.start)]
        standing, spans = [*(standing[:-1] if marks else standing), each], spans + marks
    return standing, spans


def _mentions(text: str, parameter: Parameter, is_asked: bool, held: Details | None) -> list[Mention]:
    slot, found = parameter.slot, list(_cached_mentions(parameter.slot, text, clock.today()))
    if held is not None and (move := slot.moved(text, held.get(parameter.name))):
        return [move, *(each for each in found if not each.overlaps(move))]
    answer = (DECLINES.match(text) or AGREES.match(text)) if is_asked else None
    if answer and isinstance(slot, YesNo) and not found:
        return [Mention(answer.re is AGREES, *answer.span())]
    if answer and isinstance(slot, ListOf) and DECLINES.fullmatch(text):
        return [Mention(None, *answer.span())]
    if isinstance(slot, ListOf) and isinstance(slot.item, Text):  # the "no" of "eggs, no, rice" is no item
        return [each for each in found if not CORRECTS.fullmatch(each.value)]
    return found


@lru_cache(maxsize=1024)  # every tool and every draft reads the same text again
def _cached_mentions(slot: Slot, text: str, _today: date) -> tuple[Mention, ...]:
    return tuple(slot.mentions(text))


def _placed(options: list[Value], text: str, tool: Tool, said: list[Value], held: Details) -> list[Value]:
    """Gives a bare number to the parameter that it corrects, or else to the one that still needs a value."""
    number, before = options[0], [each for each in said if each.end <= options[0].start]
    lead = text[before[-1].end if before else 0 : number.start]
    if isinstance(number.parameter.slot, Quantity):
        return (
            [replace(number, sure=True)]
            if _counts(number, lead, text, said, tool.spoken_parameters[0].name)
            else []
        )
    is_a_pronoun = text[number.start : number.end] == "1" and not _SETS_A_NUMBER.search(lead)
    if is_a_pronoun or text.startswith(" of ", number.end):  # "the first one", "two of them"
        return []
    known = {**held, **{each.parameter.name: each.value for each in before}}
    given = known.keys() | {each.parameter.name for each in said}
    rivals = [each for each in options if any_of(each.parameter.slot.names).search(lead)]
    needed = [each for each in options if each.parameter.required and each.parameter.name not in given]
    corrected = [each for each in options if each.parameter.name in known]
    corrects = corrected and (CORRECTS.search(lead) or not needed)
    rivals = rivals or (corrected if corrects else needed)
    rivals = [each for each in rivals if each.parameter.slot.fits(each.value)] or rivals
    if len(rivals) > 1 and corrects:
        return [_nearest(rivals, known, lead, before[-1].parameter if before else None)]
    return [replace(each, sure=True) for each in rivals if len(rivals) == 1]


def _counts(number: Value, lead: str, text: str, said: list[Value], item: str) -> bool:
    """A number counts an item if only the item's details stand between them, or if it is set outright."""
    if words := _BEFORE_THE_ITEM.match(blanked(text, (each.span for each in said)), number.end):
        items = (each for each in said if each.parameter.name == item)
        if any(number.end <= item.start <= words.end() for item in items) or re.search(
            "cup|more|[杯份]", words[0]
        ):
            return True
    sets = not lead.endswith("at ") and (_SETS_A_NUMBER.search(lead) or not number.start)
    return bool(sets and re.match(r"\W*(?:$|of th|please|not\b)", text[number.end :]))


def _nearest(rivals: list[Value], known: Details, lead: str, last: Parameter | None) -> Value:
    """The 9 of "change it to 9" may be people or a time. It is taken for the one that is nearer to 9."""

    def distance(number: Value) -> float:
        """In hours, or in pairs of people. A value that would change nothing is not meant."""
        old = known[number.parameter.name]
        if isinstance(number.parameter.slot, ClockTime):
            apart = abs((minutes_of(number.value)[0] - minutes_of(old)[0] + 360) % 720 - 360) / 60
        else:
            apart = abs(number.value - old) / 2
        return apart if apart or lead.endswith("from ") else 100

    counts = [each for each in rivals if not isinstance(each.parameter.slot, ClockTime)]
    is_far = all(distance(each) >= _FAR_HOURS for each in rivals if each not in counts)
    if is_far and re.search(r"make (?:it|that)|no\W+$|改[成为]", lead):
        return replace(counts[0], sure=True)
    nearest = min(rivals, key=lambda each: (distance(each), each.parameter is not last))
    return replace(nearest, sure=(nearest.parameter is last and "make" not in lead) or not distance(nearest))
