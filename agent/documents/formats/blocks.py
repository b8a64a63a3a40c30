"""What every format is read into, and how that becomes sections that make sense alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, repeat, zip_longest

from agent.documents.formats.characters import HOLE, normalized
from agent.documents.formats.limits import check_length
from agent.documents.formats.numbering import NUMBER, labelled, lists
from agent.documents.passages import LONGEST, length_of, sentences, unwrapped
from agent.text.words import has_words, is_mostly_chinese

Sections = Iterator[tuple[str, str]]

LONGEST_PATH = 80  # of a title's headings. Outer ones are left out until the rest fit
LONGEST_PARENT = 30  # of those, if two still do not fit
DEEPEST_ITEM = 100
MOST_HEAD_ROWS = 3
_PARAGRAPH, _ALONE = -1, -2  # levels of entries that are not items. Only a paragraph can lead in a list
LONGEST_LEAD_IN = LONGEST // 2
LONGEST_FRAGMENT = 40  # a shorter list item says too little alone
_SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)）\]]*$")


@dataclass(frozen=True)
class Place:
    """Starts a page or a slide."""

    name: str


@dataclass(frozen=True)
class Heading:
    text: str  # if empty, it only ends the headings of its level and deeper
    level: float  # a deeper heading has a higher one


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Item:
    text: str
    level: int = 0


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # a merged cell is repeated in each place that it covers
    head_rows: int = 0  # as the file marks them. If it marks none, the first row may still be one


Block = Place | Heading | Paragraph | Code | Item | Table


@dataclass
class _Entry:
    """A paragraph or a list item, with the items that it leads in."""

    text: str
    level: int
    items: list["_Entry"] = field(default_factory=list)


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def ends_with_colon(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def sections(blocks: Iterable[Block]) -> Sections:
    characters = 0
    for title, text in _titled(_with_labels(list(blocks))):
        check_length(characters := characters + len(text))
        yield normalized(title), normalized(text)


def _with_labels(blocks: list[Block]) -> list[Block]:
    """Says which item of a numbered list is the last, since a passage alone cannot show it."""
    texts = [(place, block) for place, block in enumerate(blocks) if isinstance(block, Item | Paragraph)]
    for numbers in lists([(block.text, getattr(block, "level", _PARAGRAPH)) for _, block in texts]):
        last = max(numbers)
        for line in numbers:
            place, block = texts[line]
            blocks[place] = replace(block, text=labelled(block.text, is_last=line == last))
    return blocks


def _titled(blocks: Iterable[Block]) -> Sections:
    path: list[Heading] = []
    place, unused, body = "", None, list[Paragraph | Code | Item | Table]()
    for block in (*blocks, Heading("", float("-inf"))):
        if not isinstance(block, Place | Heading):
            body.append(block)
            continue
        title = _title(path, place)
        for text in _texts(body, path[-1].text if path else ""):
            unused = None
            yield title, text
        body = []
        if isinstance(block, Place):
            place = block.name
            continue
        if unused and block.level <= path[-1].level:
            yield unused  # a heading with nothing under it may be all that a slide says
        path, unused = [heading for heading in path if heading.level < block.level], None
        if has_words(text := unwrapped(block.text)):
            unused = _title(path, place), text
            path.append(Heading(text, block.level))
            if len(text) > LONGEST_PATH - LONGEST_PARENT or text.endswith((".", "。")):  # it may state a fact
                yield unused
                unused = None


def _title(path: Sequence[Heading], place: str) -> str:
    names = [heading.text for heading in path]
    while len(names) > 2 and length_of(" › ".join(names)) > LONGEST_PATH:
        del names[0]
    if len(" › ".join(names)) > LONGEST_PATH:
        own = _shortened(names.pop(), LONGEST_PATH - LONGEST_PARENT * len(names))
        names = [*(_shortened(parent, LONGEST_PARENT) for parent in names), own]
    return ", ".join(filter(None, (" › ".join(names), place)))


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else re.sub(r" \S{0,15}$", "", text[: length - 1]) + "…"


def _texts(body: Iterable[Paragraph | Code | Item | Table], heading: str) -> Iterator[str]:
    for are_items, group in groupby(_entries(body), lambda entry: entry.level >= 0 and not entry.items):
        entries = list(group)
        texts = [entry.text for entry in entries]
        fragments = sum(length_of(text) <= LONGEST_FRAGMENT and not ends_sentence(text) for text in texts)
        if are_items and fragments > len(texts) / 2:
            yield from _after(heading if length_of(heading) <= LONGEST_LEAD_IN else "", texts)
        else:
            yield from (text for entry in entries for text in _list(entry))


def _entries(body: Iterable[Paragraph | Code | Item | Table]) -> list[_Entry]:
    """A paragraph that ends with a colon leads in the list or the short block after it."""
    entries: list[_Entry] = []
    for block in body:
        if isinstance(block, Table):
            entries += [_Entry(text, _ALONE) for text in _rows(block)]
            continue
        if not has_words(block.text):
            entries += [_Entry(HOLE, _ALONE)] * (HOLE in block.text)
            continue
        last = entries[-1] if entries else _Entry("", _ALONE)
        leads_in = last.level == _PARAGRAPH and ends_with_colon(last.text)
        if isinstance(block, Item) and NUMBER.match(block.text) and last.level == _PARAGRAPH:
            leads_in |= len(last.text) <= LONGEST_FRAGMENT and not ends_sentence(last.text)  # the list's name
        is_short = length_of(block.text[:LONGEST]) <= LONGEST_LEAD_IN and not ends_with_colon(block.text)
        if isinstance(block, Item):
            siblings = last.items if leads_in else entries
            while siblings and 0 <= siblings[-1].level < min(block.level, DEEPEST_ITEM):
                siblings = siblings[-1].items
            siblings.append(_Entry(unwrapped(block.text), block.level))
        elif leads_in and is_short and not last.items:
            last.text, last.level = f"{last.text.rstrip()} {block.text.strip()}", _ALONE
        else:
            entries.append(_Entry(block.text, _PARAGRAPH if isinstance(block, Paragraph) else _ALONE))
    return entries


def _list(entry: _Entry) -> Iterator[str]:
    if not entry.items:
        yield _closed(entry.text) if entry.level >= 0 else entry.text
        return
    lead_in = unwrapped(entry.text)
    if length_of(lead_in) > LONGEST_LEAD_IN:
        *earlier, lead_in = sentences(lead_in)
        if length_of(lead_in) > LONGEST_LEAD_IN:
            earlier, lead_in = [*earlier, lead_in], ""
        yield "".join(earlier)
    if length_of(lead_in) > LONGEST_FRAGMENT or ": " in lead_in:  # it says something by itself
        lead_in = _closed(lead_in)
    items = [text for item in entry.items for text in (_list(item) if item.items else [item.text])]
    if all(NUMBER.match(item) and ends_sentence(item) for item in items):  # each step can be asked for
        yield from (text for item in items for text in _after(lead_in.strip(), [item]))
        return
    is_sentence = [length_of(item) > LONGEST_FRAGMENT and item[0].isupper() for item in items]
    yield from _after(lead_in.strip(), map(_closed, items) if all(is_sentence) else items)


def _after(lead_in: str, items: Iterable[str], mark: str = ":") -> Iterator[str]:
    """As many items as fit in a passage, and the lead-in again before the next ones."""
    if lead_in and not ends_with_colon(lead_in) and not ends_sentence(lead_in):
        lead_in += mark
    text = ""
    for item in items:
        if text and length_of(f"{lead_in} {text}; {item}.") > LONGEST:
            yield _closed(f"{lead_in} {text}".strip())
            text = ""
        if length_of(item) < LONGEST <= length_of(f"{lead_in} {item}"):
            yield from (lead_in, _closed(item))  # apart, so that the item is not cut
            continue
        is_joined = ends_sentence(text) or text.endswith((*",;:，；：", " and", " or"))
        text = f"{text}{' ' if is_joined else '; '}{item}" if text else item
    if text:
        yield _closed(f"{lead_in} {text}".strip())


def _closed(text: str) -> str:
    if ends_sentence(text) or ends_with_colon(text):
        return text
    return text.rstrip(",;，；") + ("。" if is_mostly_chinese(text) else ".")


def _rows(table: Table) -> Iterator[str]:
    """Each row as a sentence, in which a cell follows its column's head."""
    rows = [[unwrapped(cell) for cell in row] for row in table.rows if any(map(str.strip, row))]
    count = table.head_rows
    if len(rows) > 1 and len(rows[0]) > 1 and len(set(rows[0])) == 1:  # a caption across all columns
        yield rows.pop(0)[0]
        count = max(0, count - 1)
    count = min(count or _starts_with_heads(rows), len(rows) - 1, MOST_HEAD_ROWS) if rows else 0
    heads = [
        _shortened(" ".join(dict.fromkeys(column)).strip(" :："), LONGEST_PATH)
        for column in zip_longest(*rows[:count], fillvalue="")
    ]
    for row in rows[count:]:
        cells: list[str] = []
        for head, cell, before in zip(chain(heads, repeat("")), row, ["", *row], strict=False):
            is_merged = cell == before and len(cell) > LONGEST_FRAGMENT
            if cell and not is_merged:
                cells.append(f"{head}: {cell}" if head else cell)
        if cells[1:] and length_of(cells[0]) <= LONGEST_LEAD_IN:
            yield from _after(cells[0], cells[1:], ";")
        else:
            yield from _after("", cells)


def _starts_with_heads(rows: Sequence[Sequence[str]]) -> bool:
    """Heads are short, and have no numbers but years. Two columns are often only names and values."""
    first, *others = rows
    if not all(first[1:]) or len(first) < 2:
        return False
    if not first[0]:
        return True
    if any(
        len(cell) > LONGEST_FRAGMENT or re.search(r"\b(?!(19|20)\d\d\b)\d|[:：]$", cell) for cell in first
    ):
        return False
    return len(first) > 2 or any(
        all(re.search(r"\d", "".join(row[column : column + 1])) for row in others) for column in (0, 1)
    )
