"""Reads a request for something new, such as a booking or several drinks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from agent.personas.desk import Record
from agent.personas.intents.acts import WORD, ActReader
from agent.personas.intents.phrasing import CORRECTS, FUNCTION_WORDS, blanked, is_refused
from agent.personas.intents.requests import Request, quantity_of
from agent.personas.intents.said import Values, fits, loose_numbers, mentions_in, values_in
from agent.personas.slots import ClockTime, Count, Mention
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
_ADDS = re.compile(
    r"(?:\b(?:with|and|plus|need|add|also)\b|[和加])\s*(?:(?:an?|some|<n>)\s+|(?=[^\x00-\x7f]))|\bwith "
)


def new_request(
    text: str, tool: Tool, reader: ActReader, asked: Parameter | None, rows: Sequence[Record]
) -> Request:
    parts = _parts(text, tool) if quantity_of(tool) else [text]
    if 1 < len(parts) <= MOST_PARTS_READ:  # "my friend had an espresso" orders nothing
        parts = [part for part in parts if (act := reader.read(part)).target or not act.sure] or parts
        text = "".join(parts)
    first, *others = _items(parts, tool, asked)
    request = Request(tool, first, more_items=tuple(others))
    again = _SAME.search(text) or (quantity_of(tool) and _ONE_MORE.search(text))
    if again and rows and request.missing:
        earlier = {name: [value] for name, value in rows[-1].details.items()}
        if (quantity := quantity_of(tool)) and not _SAME.search(text):
            earlier.pop(quantity.name, None)
        request = replace(request, values=earlier | first)
    if _EITHER.search(text) and (
        topic := next((p for p in tool.parameters if len(first.get(p.name, ())) > 1), None)
    ):
        request = replace(
            request, values={name: said for name, said in first.items() if name != topic.name}, topic=topic
        )
    return with_doubts(request, text, reader)


def with_doubts(request: Request, text: str, reader: ActReader) -> Request:
    """Notes the words that were not understood. If they may change what an item is, the agent asks first."""
    pattern, tool = reader.pattern(text), request.tool
    words = WORD.findall(pattern)

    def unknown(run: Sequence[str]) -> list[str]:
        return list(takewhile(lambda word: not reader.is_known(word), run))

    def phrase(run: Sequence[str]) -> str:
        return ("" if run and not run[0].isascii() else " ").join(run)

    extras = [phrase(unknown(WORD.findall(pattern[adds.end() :])[:4])) for adds in _ADDS.finditer(pattern)]
    kinds = []
    if quantity_of(tool) and (item := _item_parameter(tool)):
        said = [text[m.start : m.end] for p, m in mentions_in(text, tool) if p is item]
        places = [place for place, word in enumerate(words) if word == f"<{item.name}>"]
        for place, name in zip(places, said, strict=False):
            before, after = unknown(words[:place][::-1])[::-1], unknown(words[place + 1 : place + 2])
            if before or after:
                kinds.append(phrase([*before, name, *after]))
        if not places and tool.creates and item.name not in request.values:  # "a beer, please"
            start = next((place for place, word in enumerate(words) if not reader.is_known(word)), len(words))
            run = unknown(words[start : start + 4])
            if run and run[0].isascii():  # the whole of "hot chocolate" and "flat white"
                before = [word for word in words[start - 1 : start] if _is_content(word)]
                run = [*before, *takewhile(_is_content, words[start : start + 3])]
            extras = [phrase(run)]
    extras = [extra for extra in extras if extra and not any(extra in kind for kind in kinds)]
    detailed = len(request.values) > 2  # then an odd word is more likely to be misheard than meant
    return replace(request, sure=request.sure and (detailed or not kinds), not_understood=(*kinds, *extras))


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS


def _item_parameter(tool: Tool) -> Parameter | None:
    """What a quantity counts: the first parameter, such as the drink."""
    return next(iter(tool.spoken_parameters), None)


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
    said = (m for p, m in mentions_in(text, tool) if p is _item_parameter(tool))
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
            or (rest and rest[0].strip())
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
