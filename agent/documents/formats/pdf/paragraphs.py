"""Joins a PDF's lines into paragraphs, headings and list items, also across columns and pages."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from agent.documents.formats.blocks import (
    Block,
    Heading,
    Item,
    Paragraph,
    Place,
    Table,
    ends_sentence,
    ends_with_colon,
)
from agent.documents.formats.pdf.layout import (
    BULLET,
    NUMBER,
    SHORTEST_PROSE,
    Row,
    columns,
    rows_of,
    text_of,
    without_running_lines,
)
from agent.documents.formats.pdf.spans import Span
from agent.documents.formats.pdf.tables import continued, with_tables
from agent.documents.passages import length_of, sentences
from agent.text.words import HAN

LONGEST_HEADING = 120
FURTHEST_CONTINUATION = 30  # in paragraphs after a cut sentence
_CAPTION = re.compile(r"(Figure|Fig\.|Table|图|表) ?\d[\d.]*([:：]|\. | [^a-z])")
_PROSE = re.compile(rf"[^\W\d_]{{3}} [^\W\d_]{{2}}|[^\W\d_]{{6}}|[{HAN}]")  # a formula's pieces have none
_UNMARKED_ITEM = re.compile(r"[^\W\d](?![.)] )[^=\[_^]{2,}")  # and no formula
_FORMULA_NUMBER = re.compile(r"\(\d+\)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"(?<![\w-])((?:\w+-)*\w+)[-‐]\n(\w+(?:-\w+)*)")
_TAKES_HYPHEN = re.compile(r"self|well|half|non|(twen|thir|for|fif|six|seven|eigh|nine)ty|.*\d|.", re.I)
_SECTION_NUMBER = re.compile(r"(?:\d+|[A-Z](?=\.\d))((?:\.\d+)*)\.? ")


@dataclass
class _Text:
    lines: list[Span]
    starts_column: bool
    is_cut: bool = False  # its last line fills the column, in the middle of a sentence
    rest: str = ""  # of its last sentence, from another column or page

    @property
    def text(self) -> str:
        return "\n".join([*(line.text for line in self.lines), self.rest]).strip()


def blocks(pages: list[list[Span]]) -> Iterator[Block]:
    sizes = Counter[float]()
    for span in (span for page in pages for span in page):
        sizes[span.size] += len(span.text)
    body_size = sizes.most_common(1)[0][0]
    words = Counter(word for page in pages for span in page for word in _WORD.findall(span.text.lower()))
    pages, running_lines = without_running_lines(pages, body_size)
    parts: list[Place | Table | _Text] = []
    for number, page in enumerate(pages, 1):
        parts.append(Place(f"p. {number}"))
        parts += [part for column in columns(page) for part in _paragraphs(column)]
    for place, part in enumerate(parts):
        if isinstance(part, _Text):
            _finish_sentence(part, parts[place + 1 : place + FURTHEST_CONTINUATION], body_size)
    found = list(_blocks(parts, words, body_size))
    headings = {_letters(block.text) for block in found if isinstance(block, Heading)}
    yield from (Paragraph(line) for line in running_lines if _letters(line) not in headings)
    yield from found


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _blocks(parts: list[Place | Table | _Text], words: Counter[str], body_size: float) -> Iterator[Block]:
    items: list[Span] = []  # the latest one at each open level of a list
    for place, part in enumerate(parts):
        match parts[max(0, place - 2) : place + 1]:
            case [Table() as earlier, Place(), Table() as table]:
                parts[place] = part = continued(table, earlier)
        if isinstance(part, Table):
            yield replace(part, rows=[[_unbroken(cell, words) for cell in row] for row in part.rows])
        elif isinstance(part, Place):
            yield part
        elif part.lines and not _FORMULA_NUMBER.fullmatch(part.text):
            block, first = _block(_unbroken(part.text, words), part.lines, body_size), part.lines[0]
            if isinstance(block, Item):
                block = replace(block, level=_level(first, items))
                items[block.level :] = [first]
            elif isinstance(block, Heading):
                items = []
            yield block


def _level(item: Span, items: list[Span]) -> int:
    """Margins differ from page to page, and "10." starts to the left of "9.". So the numbers decide first."""

    def number(line: Span) -> float:
        found = re.match(r"[(（]?(\d{1,3})\D", line.text)
        return int(found[1]) if found else math.nan

    followed = [level for level, earlier in enumerate(items) if 0 < number(item) - number(earlier) <= 2]
    indented = sum(earlier.left < item.left - 0.8 * item.size for earlier in items)
    return min(followed, key=lambda level: abs(items[level].left - item.left), default=indented)


def _line(row: Row) -> Span:
    main = max(row, key=lambda span: len(span.text))
    return replace(main, text=text_of(row), left=row[0].left, right=row[-1].right)


def _paragraphs(column: list[Span]) -> Iterator[Table | _Text]:
    parts = [part if isinstance(part, Table) else _line(part) for part in with_tables(rows_of(column))]
    lines = [part for part in parts if isinstance(part, Span)]
    steps = [(b.y - a.y) / a.size for a, b in pairwise(lines) if b.y - a.y > 0.9 * a.size > 0]
    spacing = min(median_low(steps or [1.2]), 2.4)
    edge = sorted(line.right for line in lines)[len(lines) * 9 // 10] if lines else 0
    current: _Text | None = None
    list_edge = math.inf  # after a lead-in, lines that start to the right of this are items
    for part in parts:
        if isinstance(part, Table):
            current = None
            yield part
            continue
        if current and ends_with_colon(current.lines[-1].text):
            list_edge = current.lines[-1].left + 1.5 * part.size
        list_edge = list_edge if part.left > list_edge else math.inf
        if current and part.left > list_edge and not current.is_cut and _UNMARKED_ITEM.fullmatch(part.text):
            part = replace(part, text=f"• {part.text}")  # browsers draw bullets as shapes, not as text
        if current and _continues(current.lines, part, spacing, edge):
            current.lines.append(part)
        else:
            current = _Text([part], starts_column=current is None)
            yield current
        is_last = part.y == lines[-1].y
        is_full = part.right - part.left > 0.6 * (edge - part.left)
        current.is_cut = not (ends_sentence(part.text) or ends_with_colon(part.text)) and (is_full or is_last)


def _continues(lines: list[Span], line: Span, spacing: float, edge: float) -> bool:
    last = lines[-1]
    if not any(
        _PROSE.search(each.text) or BULLET.match(each.text) or each.is_bold for each in (lines[0], last, line)
    ):
        return True  # a displayed formula stays in one piece
    if "=" in last.text and re.search(r" \(\d+\)$", last.text):  # and ends with its number
        return False
    if (
        _FORMULA_NUMBER.fullmatch(last.text) and last.left > line.left + 10 * line.size
    ):  # also on its own line
        return False
    step, is_open = (line.y - last.y) / (last.size or 1), not ends_sentence(last.text)
    # A superscript or a formula pushes lines apart, so a sentence may go on after a wider step.
    is_cut = is_open and last.right > edge - 3 * last.size
    if abs(line.size - last.size) > 0.08 * last.size or not -0.5 < step < (1.5 if is_cut else 1.2) * spacing:
        return False
    if BULLET.match(line.text) and (
        line.text[0] in "•●" or not is_open or BULLET.match(lines[0].text) or last.text[-1] in ":："
    ):
        return False
    if is_open and (line.text[:1].islower() or _ends_with_hyphen(last)):
        return True
    if last.is_bold != line.is_bold:
        return False
    first_word = re.match(r"[!-~]*.?", line.text)
    needed = (line.right - line.left) * len(first_word[0] if first_word else "") / (len(line.text) or 1)
    ends_early = last.right + needed + (6 if is_open else 2) * last.size < max(
        line.right, edge * (not is_open)
    )
    is_indented = not is_open and line.left > last.left + 0.8 * last.size and not BULLET.match(last.text)
    is_label = len(lines) == 1 and last.right - last.left < 0.5 * (edge - last.left)
    return not (ends_early or is_indented or is_label)


def _ends_with_hyphen(line: Span) -> bool:
    return re.fullmatch(r"\w-", line.text[-2:]) is not None


def _finish_sentence(cut: _Text, later: list[Place | Table | _Text], body_size: float) -> None:
    """Moves the end of a cut sentence back from the next column or page."""
    while cut.is_cut and cut.lines and (rest := _continuation(cut, later, body_size)):
        end = len(next(sentences(rest.text.replace("\n", " "))))
        cut.rest, remainder = f"{cut.rest}\n{rest.text[:end]}".strip(), rest.text[end:].strip()
        rest.lines = [replace(rest.lines[0], text=remainder)] if remainder else []
        cut.is_cut = rest.is_cut and not remainder
        later = later[[id(part) for part in later].index(id(rest)) + 1 :]


def _continuation(cut: _Text, later: list[Place | Table | _Text], body_size: float) -> _Text | None:
    """Footnotes, tables, captions and a figure's labels may lie between. A heading or a paragraph may not."""
    last, has_turned, next_one, is_first = cut.lines[-1], False, None, True
    if last.size > 1.05 * body_size:
        return None
    for part in (part for part in later if isinstance(part, _Text) and part.lines):
        first, has_turned = part.lines[0], has_turned or part.starts_column
        if _is_heading(part.text, part.lines, body_size):
            break
        if abs(first.size - last.size) > 0.05 * last.size or _CAPTION.match(first.text):
            continue
        if has_turned and not BULLET.match(first.text):
            if first.text[:1].islower() and (is_first or len(part.text) > SHORTEST_PROSE):
                return part
            is_long = length_of(last.text) > 1.5 * SHORTEST_PROSE or _ends_with_hyphen(last)
            next_one = part if is_first and is_long and last.size > 0.95 * body_size else next_one
        if len(part.lines) > 2:
            break
        is_first = False
    return next_one


def _unbroken(text: str, words: Counter[str]) -> str:
    """Removes a hyphen that only breaks a word at a line's end. The document's own spelling decides first."""

    def mend(found: re.Match[str]) -> str:
        start, end = found.groups()
        joined, hyphenated = words[(start + end).lower()], words[f"{start}-{end}".lower()]
        is_compound = (
            "-" in start + end or _TAKES_HYPHEN.fullmatch(start) or not (end[0].islower() or start.isupper())
        )
        are_words = all(len(part) > 3 and words[part.lower()] > 1 for part in (start, end))  # also elsewhere
        keeps = hyphenated > joined if joined or hyphenated else is_compound or are_words
        return f"{start}-{end}" if keeps else start + end

    return re.sub(r"(?<=\S[—/])\n", "", _BROKEN_WORD.sub(mend, text.replace("\u00ad\n", "")))


def _is_heading(text: str, lines: list[Span], body_size: float) -> bool:
    size, number = lines[0].size, _SECTION_NUMBER.match(text)
    is_subsection = number and number[1] and len(lines) == 1 and not text[number.end()].islower()
    is_marked = is_subsection or all(line.is_bold for line in lines)
    return bool(
        (size > 1.12 * body_size or (size > 0.95 * body_size and is_marked))
        and length_of(text) <= LONGEST_HEADING
        and re.search(r"[^\W\d]{2}", text)
        and not re.search("^[•●–-]|=|[.。,，]$", text)
        and (number or not ends_with_colon(text))
    )


def _block(text: str, lines: list[Span], body_size: float) -> Block:
    first = lines[0]
    if _is_heading(text, lines, body_size):
        number = _SECTION_NUMBER.match(text)
        depth = number[1].count(".") if number else 0 if first.size > 1.05 * body_size else 5
        return Heading(text, -round(first.size) + depth / 10)
    if bullet := BULLET.match(text):
        is_number = NUMBER.match(text)
        return Item(text if is_number or not text[bullet.end() :] else text[bullet.end() :])
    return Paragraph(text)
