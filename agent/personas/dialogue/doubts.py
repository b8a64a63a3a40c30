"""Finds the words of a request that were not understood, so that the agent can say so."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from agent.personas.dialogue.acts import WORD, ActReader
from agent.personas.dialogue.phrasing import FUNCTION_WORDS
from agent.personas.dialogue.requests import Request, item_of, quantity_of
from agent.personas.dialogue.said import mentions_in
from agent.personas.slots import Menu
from agent.personas.tools import Tool

_ADDS = re.compile(
    r"(?:\b(?:with|and|plus|need|add|also)\b|[和加]|(?<=，)要)"
    r"\s*(?:(?:an?|some|<n>)\s+|(?=[^\x00-\x7f]))|\bwith "
)
_NEXT_ITEM = re.compile(r"((?:\b(?:and|plus) |和)(?=an?\b|\d))")
_SEVERAL = re.compile(r"\b[2-9] tables\b|[2-9]张桌")
_OBJECT = re.compile(r"^[^<]*?\ban? ((?:[a-z]+ ){1,2}?)\s*(?:for|at)\b")


def with_doubts(request: Request, text: str, reader: ActReader) -> Request:
    """It asks first if the unknown words may change what is meant, as in "bubble tea" and "book a taxi"."""
    if not request.tool.cues.examples:  # then there is no telling which words are usual
        return request
    pattern, tool = reader.pattern(text), request.tool
    words = WORD.findall(pattern)
    extras = [
        _phrase(_unknown(WORD.findall(pattern[adds.end() :]), reader)) for adds in _ADDS.finditer(pattern)
    ]
    kinds = []
    if quantity_of(tool):
        item = item_of(tool)
        names = [text[m.start : m.end] for p, m in mentions_in(text, tool) if p is item]
        places = [place for place, word in enumerate(words) if word == f"<{item.name}>"]
        for place, name in zip(places, names, strict=False):
            before, after = (
                _unknown(words[:place][::-1], reader),
                _unknown(words[place + 1 : place + 2], reader),
            )
            # A stray word of the other menus, such as "roast", is a detail half heard and not another drink.
            if {*before, *after} - _detail_words(tool):
                kinds.append(_phrase([*reversed(before), name, *after]))
            else:
                extras += [*before, *after]
        if not places and tool.creates and item.name not in request.values:  # "a beer, please"
            extras = [_first_unknown_thing(words, reader)]
    elif tool.creates:
        thing = found[1].split() if (found := _OBJECT.search(pattern)) else []
        if thing and _is_content(thing[-1]) and not all(map(reader.is_known, thing)):
            kinds.append(_phrase(thing))
        kinds += _SEVERAL.findall(text)
    extras = [extra for extra in extras if extra and not any(extra in kind for kind in kinds)]
    # In a detailed order, an odd word is more likely to be misheard than meant.
    sure = request.sure and (not kinds or bool(quantity_of(tool) and len(request.values) > 2))
    return replace(request, sure=sure, not_understood=(*request.not_understood, *kinds, *extras))


def without_unknown_items(text: str, tool: Tool, reader: ActReader) -> tuple[str, tuple[str, ...]]:
    """Takes out "and a large hot chocolate", whose size must not go to another drink. Also names it."""
    removable = (p for p in tool.parameters if isinstance(p.slot, Menu) and p.slot.removable)
    item, additions = f"<{item_of(tool).name}>", {f"<{parameter.name}>" for parameter in removable}
    pieces = _NEXT_ITEM.split(text)
    parts = [pieces[0], *map(str.__add__, pieces[1::2], pieces[2::2])]
    kept, names = [], []
    for part in parts:
        words = WORD.findall(reader.pattern(part))
        head = list(takewhile(lambda word: word not in ("with", "加", "for", ",", ".", "?", "，"), words))
        name = "" if {item, *additions} & {*head} or item in words else _first_unknown_thing(head, reader)
        if name and len(parts) > 1 and (part is not parts[0] or re.search(r"\ban?\b|\d", part)):
            names.append(name)
        else:
            kept.append(part)
    return ("".join(kept), tuple(names)) if item in reader.pattern("".join(kept)) else (text, ())


def _detail_words(tool: Tool) -> set[str]:
    menus = (p.slot for p in tool.parameters if isinstance(p.slot, Menu) and p is not item_of(tool))
    return {word for menu in menus for item in menu.items for word in item.split()}


def _unknown(words: Sequence[str], reader: ActReader) -> list[str]:
    return list(takewhile(lambda word: not reader.is_known(word), words[:4]))


def _first_unknown_thing(words: Sequence[str], reader: ActReader) -> str:
    rest = list(dropwhile(reader.is_known, words))
    if not rest or not rest[0].isascii():
        return _phrase(_unknown(rest, reader))
    before = words[: -len(rest)][-1:]  # the "hot" of "hot chocolate"
    return _phrase([*filter(_is_content, before), *takewhile(_is_content, rest[:3])])


def _is_content(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS


def _phrase(words: Sequence[str]) -> str:
    return ("" if words and not words[0].isascii() else " ").join(words)
