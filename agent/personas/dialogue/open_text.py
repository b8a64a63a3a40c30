"""Finds a free-text value in a request, such as the city of "Is it raining in New Delhi?".

It is a run of words that nothing else accounts for, in a place where a value stands. So it is always in the
user's own words. It is still a guess: a read goes ahead on it, and an act is read back first.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.personas.dialogue.phrasing import CORRECTS
from agent.personas.dialogue.values import values_in
from agent.personas.keywords import NAME, PLACEHOLDER, PLAIN, PLAIN_WORDS, keywords, name_words
from agent.personas.schema_tool import SchemaTool
from agent.personas.slots.from_schema import OpenText
from agent.personas.slots.mention import any_of, normalised
from agent.personas.tools import Tool
from agent.text.words import HAN, has_chinese

_LETTERS = rf"[^\W{HAN}]+"
_TOKEN = re.compile(rf"[{HAN}]|{_LETTERS}(?:(?:[-.@:/]|['’](?!s\b)){_LETTERS})*")
_LAST_WORD = re.compile(rf"([{HAN}]|[a-z]+)(?: (?:the|an?|my|some|any))?\W*$")
_INSIDE_A_NAME = re.compile(r" (?:of|the|of the|upon|on) |\. |['’]s ")  # Isle of Man, St. John's Wood
_SAYING = re.compile(r"(?i)\b(?:saying|to say|that says)\b|:\s|：|内容是")
_TRAILS = tuple(PLAIN["trails"].split())
_MARKS = " .,:!?。，！？"
_NEVER_A_NAME = re.compile(r"(?i)i(?:['’]\w+)?|ok|\w+day|tomorrow")


@dataclass(frozen=True)
class _Run:
    start: int
    end: int
    is_a_name: bool  # it has a capital or a digit


def open_values(said: str, tool: Tool, expected: str = "") -> dict[str, str]:
    """`expected` names the parameter that the talk is about. Its value needs no word to introduce it."""
    wanted = [each for each in tool.parameters if isinstance(each.slot, OpenText)]
    if not (wanted and isinstance(tool, SchemaTool)):
        return {}
    if _is_prose(expected):
        return {expected: said.strip(_MARKS)}
    runs, found = _runs(said, tool), dict[str, _Run]()
    leads = {each.name: _leads(tool, each.name) for each in wanted}
    for name, own in leads.items():
        own = own.difference(*(words for other, words in leads.items() if other != name))
        if run := _best(said, [run for run in runs if _lead(said, run) in own], runs):
            found[name] = run
    unfilled = [each.name for each in wanted if each.name not in found]
    needed = [each.name for each in wanted if each.required or len(wanted) == 1]
    for name in [expected] if expected in unfilled else [name for name in needed if name in unfilled]:
        free = [run for run in runs if run not in found.values()]
        placed = [run for run in free if name == expected or _is_placed(said, run, tool)]
        if run := _best(said, placed[:1] if _is_prose(name) else placed, free):
            found[name] = run
    values = {name: said[run.start : run.end] for name, run in found.items()}
    for name in filter(_is_prose, leads):
        others = [run for other, run in found.items() if other != name]
        values[name] = _prose(said, found.get(name), others)
    return {name: value for name, value in values.items() if value}


def _runs(said: str, tool: SchemaTool) -> list[_Run]:
    text = normalised(said)
    in_values = {word for each in values_in(text, tool) for word in _TOKEN.findall(text, *each.span)}
    known = _known(tool)
    covered = {at for word in _chinese_in(said, known) for at in range(*word)}
    runs: list[_Run] = []
    for token in _TOKEN.finditer(said):
        word, (start, end) = token[0].casefold().replace("’", "'"), token.span()
        is_a_name = bool(NAME.match(said, start) and not _NEVER_A_NAME.fullmatch(word))
        is_known = start in covered if has_chinese(word) else word in known or word == "s"
        if normalised(word) in in_values or (is_known and not is_a_name):
            continue
        is_a_name |= any(map(str.isdigit, word))
        run = _Run(start, end, is_a_name)
        if runs and _are_one(said, runs[-1], run):
            runs[-1] = replace(runs[-1], end=end, is_a_name=is_a_name or runs[-1].is_a_name)
        else:
            runs.append(run)
    return runs


def _are_one(said: str, run: _Run, word: _Run) -> bool:
    between = said[run.end : word.start]
    if between.strip() and has_chinese(said[run.start] + said[word.start]):
        # One character is seldom a value, so the 和 of 呼和浩特 is no "and".
        return run.end - run.start == len(between) == 1 and has_chinese(between)
    if between.strip():
        return run.is_a_name and word.is_a_name and bool(_INSIDE_A_NAME.fullmatch(between))
    # In "Delhi sunny" the name ends where its capitals do, but "Rio de Janeiro" goes on.
    return not run.is_a_name or word.is_a_name or bool(NAME.match(said, word.end + 1))


def _chinese_in(said: str, known: frozenset[str]) -> list[tuple[int, int]]:
    """Where the known words are. They may overlap."""
    spans = ((start, start + length) for start in range(len(said)) for length in range(1, 4))
    return [(start, end) for start, end in spans if said[start:end] in known]


def _known(tool: SchemaTool) -> frozenset[str]:
    names = (word for each in (tool.name, *(p.name for p in tool.parameters)) for word in name_words(each))
    return PLAIN_WORDS | tool.keywords | keywords(names)


def _leads(tool: SchemaTool, name: str) -> set[str]:
    """The words that introduce this value: its name, and those before it in the examples."""
    words = name_words(name)
    listed = (lead for word in words for lead in PLAIN["leads_by_name"].get(word, "").split())
    before = (
        _LAST_WORD.search(text[: place.start()].casefold())
        for text in tool.examples
        for place in PLACEHOLDER.finditer(text)
        if place[1] == name
    )
    return {*words, *listed, *(found[1] for found in before if found)}


def _lead(said: str, run: _Run) -> str:
    found = _LAST_WORD.search(said[max(0, run.start - 40) : run.start].casefold())
    return found[1] if found else ""


def _is_placed(said: str, run: _Run, tool: SchemaTool) -> bool:
    """Not the "sunny" of "Is it sunny?"."""
    if run.is_a_name or _lead(said, run) in (*PLAIN["leads"].split(), "to", *name_words(tool.name)[:1]):
        return True
    own = any_of(sorted(_known(tool) - PLAIN_WORDS))
    before, after = said[: run.start].casefold(), said[run.end :].casefold()
    if has_chinese(said):  # there the subject comes first: 北京今天下雨吗
        return not own.search(before) and bool(own.search(after) or after.startswith(_TRAILS))
    return bool(after.startswith(("'s", "’s")) or (not before.strip() and own.match(after.lstrip())))


def _best(said: str, placed: Sequence[_Run], runs: Sequence[_Run]) -> _Run | None:
    """The first name, or else the first run. What follows a correction replaces it: "Delhi, no, Pune"."""
    best = next((run for run in placed if run.is_a_name), placed[0] if placed else None)
    for run in runs:
        if best and run.start > best.start and CORRECTS.search(said.casefold(), best.end, run.start):
            best = run
    return best


def _is_prose(name: str) -> bool:
    return any(word in PLAIN["prose"].split() for word in name_words(name)[-1:])


def _prose(said: str, run: _Run | None, others: Sequence[_Run]) -> str:
    """It has plain words too, and goes on until another value: "saying I am late", "to buy milk and eggs"."""
    start = mark.end() if (mark := _SAYING.search(said)) else run.start if run else len(said)
    end = None if mark else min((other.start for other in others if other.start > start), default=None)
    return (_LAST_WORD.sub("", said[start:end]) if end else said[start:]).strip(_MARKS)
