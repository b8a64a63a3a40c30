"""Reads a request for something new, such as a booking or several drinks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agent.personas.desk import Record
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.doubts import with_doubts, without_unknown_items
from agent.personas.dialogue.phrasing import CORRECTS, blanked, is_refused
from agent.personas.dialogue.requests import Request, item_of, quantity_of
from agent.personas.dialogue.said import Values, fits, loose_numbers, mentions_in, values_in
from agent.personas.slots import ClockTime, Count, Day
from agent.personas.slots.mention import Mention
from agent.personas.tools import Parameter, Tool

MOST_PARTS_READ = 6  # one by one, each with a pass of the embedder
_SEPARATOR = re.compile(r"\b(?:and|plus|also|then|as well as)\b|[,.;&+，。；、和跟]|还有|还要|再")
_STARTS_ITEM = re.compile(r"\W*(?:(?:and|also|then)\W+)?(?:an?\b|\d|another|the\b|[il]'|i |my |for |s?he)")
_ONE_OF_THEM = re.compile(r"(?:\b|其中)(?:1|the other(?: 1)?)(?!\d| (?:shot|sugar|more))")
_COUNTS_ITEM = re.compile(
    r"\s*(?:(?:x|×|more|extra|other|nice|hot|regular|of|your|the|those|cups?|mugs?|pots?)\b\s*|[杯份个壶])*"
)
_SAME = re.compile(r"\b(?:same|again|repeat)\b|一样|同样|1样")
_ONE_MORE = re.compile(r"\b(?:another|more|second)\b|再")
_EITHER = re.compile(r"\bor\b|或")
_SECOND_ONE = re.compile(r"\band (?:another|a second|1 more|1(?= (?:table )?(?:for|at|on)))\b|再订|另1")


def new_request(
    text: str, tool: Tool, reader: ActReader, asked: Parameter | None, rows: Sequence[Record]
) -> Request:
    quantity = quantity_of(tool)
    text, off_menu = without_unknown_items(text, tool, reader) if quantity else (text, ())
    parts = _parts(text, tool) if quantity else _whole_parts(text, tool)
    if quantity and 1 < len(parts) <= MOST_PARTS_READ:  # "my friend had an espresso" orders nothing
        parts = [part for part in parts if (act := reader.read(part)).target or not act.sure] or parts
        text = "".join(parts)
    first, *others = _items(parts, tool, asked)
    request = Request(tool, first, more_items=tuple(others), not_understood=off_menu)
    again = _SAME.search(text) or (quantity and _ONE_MORE.search(text))
    if again and rows and request.missing:
        earlier = {name: [value] for name, value in rows[-1].details.items()}
        if quantity and not _SAME.search(text):
            earlier.pop(quantity.name, None)
        request = replace(request, values=earlier | first)
    unused = (
        n
        for n in loose_numbers(text, tool)
        if not text.startswith(" of ", n.end) and not any(n.value in said for said in first.values())
    )
    if not quantity and not asked and any(unused):
        request = replace(request, sure=False)  # reading it back shows what became of that number
    return with_doubts(_with_unclear_value(request, text), text, reader)


def _with_unclear_value(request: Request, text: str) -> Request:
    """Asks about "at 7 or 8", "on Friday and Saturday", and "lattes" with no count."""
    tool, values, quantity = request.tool, request.values, quantity_of(request.tool)
    several = (p for p in tool.parameters if len(values.get(p.name, ())) > 1)
    topic = next((p for p in several if _EITHER.search(text) or isinstance(p.slot, Day)), None)
    if quantity and quantity.name not in values and not request.more_items:
        plural = any(re.fullmatch(r".*[^']s", text[m.start : m.end]) for m in _item_mentions(text, tool))
        topic = topic or (quantity if plural or re.search(r"[百千万]杯", text) else None)
    if not topic:
        return request
    return replace(
        request, values={name: said for name, said in values.items() if name != topic.name}, topic=topic
    )


def _whole_parts(text: str, tool: Tool) -> list[str]:
    """Two for "a table for 2 at 7 and another for 6 at 9"."""
    parts = _SECOND_ONE.split(text)
    return parts if all(Request(tool, values_in(part, tool, None)).is_whole for part in parts) else [text]


def _items(parts: Sequence[str], tool: Tool, asked: Parameter | None) -> list[Values]:
    if not (quantity := quantity_of(tool)):
        return [_with_loose_number(values_in(part, tool, asked), part, tool, asked) for part in parts]
    counts: list[tuple[Values, int]] = []
    for part in parts:
        for values, count in _variants(part, tool, asked):
            same = next((place for place, (other, _) in enumerate(counts) if other == values), None)
            if same is None:
                counts.append((values, count))
            else:  # equal calls would run only once
                counts[same] = (values, counts[same][1] + count)
    return [values | ({quantity.name: [count]} if count != 1 else {}) for values, count in counts]


def _item_mentions(text: str, tool: Tool) -> list[Mention]:
    said = (m for p, m in mentions_in(text, tool) if p is item_of(tool))
    return [mention for mention in said if not is_refused(text, mention.start, mention.end)]


def _parts(text: str, tool: Tool) -> list[str]:
    """One for each item. "A tea, no, a coffee" and "a tea or a coffee" are one."""
    cuts = [0]
    for one, other in pairwise(_item_mentions(text, tool)):
        between = text[one.end : other.start]
        corrections = [word for word in CORRECTS.finditer(between) if word[0] != "to"]
        extras = [m.start - one.end for _, m in mentions_in(text, tool) if is_refused(text, m.start, m.end)]
        corrected = any(not any(0 <= at - word.end() <= 2 for at in extras) for word in corrections)
        separators = list(_SEPARATOR.finditer(between)) or list(
            re.finditer(r"(?=\b(?:an?|\d+)\b)|(?=\d+杯)", between)
        )
        if separators and not corrected and not _EITHER.search(between):
            starting = [mark for mark in separators if _STARTS_ITEM.match(between, mark.end())]
            if starting or one.value != other.value:
                cuts.append(one.end + (starting or separators)[-1].start())
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


def _variants(part: str, tool: Tool, asked: Parameter | None) -> list[tuple[Values, int]]:
    """Most parts have one variant, but "two lattes, one with soy milk" has two."""
    items, count = _item_mentions(part, tool), _count_in(part, tool)
    cuts = [one.start() for one in _ONE_OF_THEM.finditer(part, items[-1].end)] if items and count > 1 else []
    if not cuts or len(cuts) > count or CORRECTS.search(part[items[-1].end : cuts[0]]):
        return [(values_in(part, tool, asked), count)]
    shared = values_in(part[: cuts[0]], tool, asked)
    variants = [
        (shared | values_in(part[start:end], tool, None), 1) for start, end in pairwise([*cuts, len(part)])
    ]
    return variants + ([(shared, count - len(cuts))] if count > len(cuts) else [])


def _count_in(part: str, tool: Tool) -> int:
    """A number counts an item if only the item's details stand between them, or if it corrects a count."""
    said, items = mentions_in(part, tool), _item_mentions(part, tool)
    bare = blanked(part, [(m.start, m.end) for _, m in said if m.sure])
    count = 1
    for number in (m for p, m in said if p is quantity_of(tool)):
        rest = _COUNTS_ITEM.match(bare, number.end)
        before_item = rest and any(number.end <= item.start <= rest.end() for item in items)
        after_item = re.search(
            r"(?:\b(?:x|times|make (?:it|that)|no,?|sorry,?|actually,?)|改成)\s*$", part[: number.start]
        )
        if (
            before_item
            or (rest and re.search(r"cup|mug|pot|more|[杯份壶]", rest[0]))
            or (after_item and not part[number.end :].strip(" .,!。")[:1].isalpha())
        ):
            count = number.value
    return count


def _with_loose_number(values: Values, text: str, tool: Tool, asked: Parameter | None) -> Values:
    """In "a table for 4 for 7" and "8 pm, 4", the number that is left is the value that is missing."""
    missing = [p for p in tool.parameters if p.required and p.name not in values]
    if len(missing) != 1 or not isinstance(missing[0].slot, Count | ClockTime):
        return values
    for parameter in tool.parameters:
        if (
            isinstance(parameter.slot, Count)
            and len(said := values.get(parameter.name, [])) == 2
            and fits(missing[0], said[1])
        ):
            return values | {parameter.name: said[:1], missing[0].name: said[1:]}
    numbers = [number for number in loose_numbers(text, tool) if not CORRECTS.search(text[: number.start])]
    taken = (
        asked and asked.name in values and not any(p is asked and m.sure for p, m in mentions_in(text, tool))
    )
    return (
        values | {missing[0].name: [numbers[0].value]}
        if len(numbers) == 1 and not taken and fits(missing[0], numbers[0].value)
        else values
    )
