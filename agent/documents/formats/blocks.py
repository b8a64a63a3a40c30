"""What every format is read into, and how that becomes sections that make sense alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from agent.documents.formats.characters import normalized
from agent.documents.formats.limits import check_length
from agent.documents.passages import LONGEST, length_of, sentences, unwrapped
from agent.text.words import has_words, is_mostly_chinese

Sections = Iterator[tuple[str, str]]

LONGEST_PATH = 80  # of a title's headings. Outer ones are left out until the rest fit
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


def sections(blocks: Iterable[Block]) -> Sections:
    characters = 0
    for title, text in _titled(blocks):
        check_length(characters := characters + len(text))
        yield normalized(title), normalized(text)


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
            if len(text) > LONGEST_PATH:  # the title has only its start
                yield unused
                unused = None


def _title(path: Sequence[Heading], place: str) -> str:
    names = [heading.text for heading in path]
    while len(names) > 2 and length_of(" › ".join(names)) > LONGEST_PATH:
        del names[0]
    if len(" › ".join(names)) > LONGEST_PATH:
        own = _shortened(names.pop(), LONGEST_PATH - 30 * len(names))
        names = [*(_shortened(parent, LONGEST_PATH - len(own) - 3) for parent in names), own]
    return ", ".join(filter(None, (" › ".join(names), place)))


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else re.sub(r" \S{0,15}$", "", text[: length - 1]) + "…"


def _texts(body: Iterable[Paragraph | Code | Item | Table], heading: str) -> Iterator[str]:
    entries: list[_Entry] = []
    for block in body:
        if isinstance(block, Table):
            entries += [_Entry(text, -2) for text in _rows(block)]
            continue
        if not block.text.strip():
            continue
        last = entries[-1] if entries else _Entry("", -2)
        leads_in = last.level == -1 and last.text.rstrip().endswith((":", "："))
        if isinstance(block, Item):
            siblings = last.items if leads_in else entries
            while siblings and 0 <= siblings[-1].level < block.level:
                siblings = siblings[-1].items
            siblings.append(_Entry(unwrapped(block.text), block.level))
        elif isinstance(block, Code) and leads_in and not last.items and len(block.text) <= LONGEST_LEAD_IN:
            last.text, last.level = f"{last.text.rstrip()} {block.text.strip()}", -2
        else:
            entries.append(_Entry(block.text, -1 if isinstance(block, Paragraph) else -2))
    fragments: list[str] = []
    for entry in (*entries, _Entry("", -2)):
        is_short = length_of(entry.text) <= LONGEST_FRAGMENT and not ends_sentence(entry.text)
        if entry.level >= 0 and is_short and not entry.items:
            fragments.append(entry.text)
            continue
        if fragments:
            yield from _after(heading if length_of(heading) <= LONGEST_LEAD_IN else "", fragments)
            fragments = []
        if entry.text:
            yield from _list(entry)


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
    items = [text for item in entry.items for text in (_list(item) if item.items else [item.text])]
    yield from _after(lead_in.strip(), items)


def _after(lead_in: str, items: Iterable[str], mark: str = ":") -> Iterator[str]:
    """As many items as fit in a passage, and the lead-in again before the next ones."""
    if lead_in and not lead_in.endswith((":", "：")) and not ends_sentence(lead_in):
        lead_in += mark
    text = ""
    for item in items:
        if text and length_of(f"{lead_in} {text}; {item}.") > LONGEST:
            yield _closed(f"{lead_in} {text}".strip())
            text = ""
        joint = " " if ends_sentence(text) or text.endswith((",", ";", "，", "；", " and", " or")) else "; "
        text = f"{text}{joint}{item}" if text else item
    yield _closed(f"{lead_in} {text}".strip())


def _closed(text: str) -> str:
    if ends_sentence(text) or text.endswith((":", "：")):
        return text
    return text.rstrip(",;，；") + ("。" if is_mostly_chinese(text) else ".")


def _rows(table: Table) -> Iterator[str]:
    """Each row as a sentence, in which a cell follows its column's head."""
    rows = [[unwrapped(cell) for cell in row] for row in table.rows if any(map(str.strip, row))]
    while len(rows) > 1 and len(rows[0]) > 1 and len(set(rows[0])) == 1:  # a caption across all columns
        yield rows.pop(0)[0]
    count = min(table.head_rows or _starts_with_heads(rows), len(rows) - 1) if rows else 0
    heads = [
        " ".join(dict.fromkeys(row[column] for row in rows[:count] if column < len(row))).strip(" :：")
        for column in range(max(map(len, rows), default=0))
    ]
    for row in rows[count:]:
        cells = [f"{head}: {cell}" if head else cell for head, cell in zip(heads, row, strict=False) if cell]
        first, *others = row[:1] if len(row) > 2 and len(set(row)) == 1 else dict.fromkeys(cells)
        if others and length_of(first) <= LONGEST_LEAD_IN:
            yield from _after(first, others, ";")
        else:
            yield from _after("", [first, *others])


def _starts_with_heads(rows: Sequence[Sequence[str]]) -> bool:
    """Heads are short, and have no numbers but years. Two columns are often names and values, with no heads."""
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
