"""Joins a PDF's lines into paragraphs, headings and list items, also across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from agent.documents.formats.blocks import Block, Heading, Item, Paragraph, Place, Table, ends_sentence
from agent.documents.formats.pdf.layout import (
    BULLET,
    Row,
    columns,
    rows_of,
    text_of,
    with_tables,
    without_running_lines,
)
from agent.documents.formats.pdf.spans import Span
from agent.documents.passages import length_of, sentences, unwrapped

LONGEST_HEADING = 120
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
    _finish_sentences(parts, body_size)
    yield from map(Paragraph, running_lines)
    for part in parts:
        if isinstance(part, Table):
            yield replace(part, rows=[[_unbroken(cell, words) for cell in row] for row in part.rows])
        elif isinstance(part, Place):
            yield part
        elif part.lines:
            yield _block(_unbroken(part.text, words), part.lines, body_size)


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
    for part in parts:
        if isinstance(part, Table):
            current = None
            yield part
            continue
        if current and _continues(current.lines, part, spacing, edge):
            current.lines.append(part)
        else:
            current = _Text([part], starts_column=current is None)
            yield current
        is_full = part.right - part.left > 0.6 * (edge - part.left)
        current.is_cut = not ends_sentence(part.text) and (is_full or part is lines[-1])


def _continues(lines: list[Span], line: Span, spacing: float, edge: float) -> bool:
    last = lines[-1]
    step, is_open = (line.y - last.y) / (last.size or 1), not ends_sentence(last.text)
    if abs(line.size - last.size) > 0.08 * last.size or not -0.5 < step < 1.2 * spacing:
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


def _finish_sentences(parts: list[Place | Table | _Text], body_size: float) -> None:
    """Moves the end of a sentence back to its start, past any footnotes, tables and captions between them."""
    cut: _Text | None = None
    has_turned, skipped = False, 0
    for part in parts:
        if not isinstance(part, _Text):
            continue
        first, has_turned = part.lines[0], has_turned or part.starts_column
        if abs(first.size - body_size) > 0.05 * body_size or first.is_bold:
            cut = None if first.size > 1.1 * body_size else cut
            continue
        is_caption = re.match(r"(Figure|Fig\.|Table|图|表) ?[\d.]+[:.： ]", first.text)
        if cut and is_caption:
            continue
        if cut and has_turned and not BULLET.match(first.text):
            is_long = length_of(cut.lines[-1].text) > 30 and not cut.text.endswith((":", "："))
            if first.text[:1].islower() or ((is_long or _ends_with_hyphen(cut.lines[-1])) and not skipped):
                end = next(sentences(part.text.replace("\n", " ")))
                cut.rest, remainder = (
                    f"{cut.rest}\n{part.text[: len(end)]}".strip(),
                    part.text[len(end) :].strip(),
                )
                part.lines = [replace(first, text=remainder)] if remainder else []
                if not remainder and part.is_cut:
                    has_turned = False
                    continue
                cut = None
        if cut and has_turned and not part.is_cut and len(part.lines) == 1 and skipped < 10:
            skipped += 1  # perhaps a label in a figure
            continue
        cut, has_turned, skipped = part if part.is_cut and part.lines else None, False, 0


def _unbroken(text: str, words: Counter[str]) -> str:
    """Removes a hyphen that only breaks a word at a line's end. The document's own spelling decides first."""

    def mend(found: re.Match[str]) -> str:
        start, end = found.groups()
        joined, hyphenated = words[(start + end).lower()], words[f"{start}-{end}".lower()]
        is_compound = (
            "-" in start + end or _TAKES_HYPHEN.fullmatch(start) or not (end[0].islower() or start.isupper())
        )
        keeps = hyphenated > joined if joined or hyphenated else is_compound
        return f"{start}-{end}" if keeps else start + end

    return re.sub(r"(?<=\S[—/])\n", "", _BROKEN_WORD.sub(mend, text.replace("\u00ad\n", "")))


def _block(text: str, lines: list[Span], body_size: float) -> Block:
    first, line = lines[0], unwrapped(text)
    stands_out = first.size > 1.12 * body_size or (
        first.size > 0.95 * body_size and all(each.is_bold for each in lines)
    )
    is_phrase = (
        length_of(line) <= LONGEST_HEADING and re.search(r"[^\W\d]{2}", line) and line[-1] not in ".。,，:："
    )
    if stands_out and is_phrase and line[0] not in "•●–-" and "=" not in line:
        number = _SECTION_NUMBER.match(line)
        return Heading(line, -round(first.size) + (number[1].count(".") if number else 5) / 10)
    if bullet := BULLET.match(text):
        is_number = bullet[0].strip()[-1] in ".)"
        return Item(
            text if is_number or not text[bullet.end() :] else text[bullet.end() :],
            max(0, round(first.left / 8)),
        )
    return Paragraph(text)
