"""Finds the running headers and the columns among a PDF's spans."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from agent.documents.formats.blocks import ends_sentence
from agent.documents.formats.pdf.spans import Span
from agent.documents.passages import length_of

Row = list[Span]  # on one baseline, from left to right

SHORTEST_PROSE = 20  # characters in a line of a column. Table cells are usually shorter
NUMBER = re.compile(
    r"\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})[.)](?: |$)|（\d{1,2}）|\d{1,2}[、．）](?!\d)|[①-⑳]"
)
BULLET = re.compile(rf"[•◦▪■□●○‣⁃►➢✓·\ufffd](?: |$)|[•●]|[-–*o](?: |$)|{NUMBER.pattern}")
_NUMBER_IN_HEADER = re.compile(r"^\d{1,4}|\d{1,4}$|(?<=age )\d{1,4}|\d{1,4}(?= ?(/|of|页))")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |p\. ?|第 ?)?(\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+| ?页.{0,9})?[-–— ]*", re.I
)


def rows_of(spans: Iterable[Span]) -> list[Row]:
    rows: list[Row] = []
    for span in spans:
        last = rows[-1][-1] if rows else None
        if last and abs(span.y - last.y) < 0.5 * span.size and span.left > last.left:
            rows[-1].append(span)
        else:
            rows.append([span])
    return rows


def text_of(row: Row) -> str:
    return " ".join(span.text for span in row)


def without_running_lines(pages: list[list[Span]], body_size: float) -> tuple[list[list[Span]], list[str]]:
    """The pages without headers, footers and page numbers, and one copy of each header and footer."""
    pages = _without_page_numbers(pages, body_size)
    edges = [
        (row, is_apart)
        for page in pages
        for row, is_apart in _edges(page, body_size)
        if all(span.size <= 1.15 * body_size for span in row)  # a larger one is a heading
    ]

    def key(row: Row) -> tuple[int, str]:
        text = text_of(row)  # a bold line with a number is a heading, such as "Question 2"
        return round(row[0].y / 4), text if row[0].is_bold else _NUMBER_IN_HEADER.sub("", text)

    copies = Counter(key(row) for row, _ in edges)
    repeats = defaultdict[int, list[bool]](list)  # at each height. A header may change with the chapter
    for row, is_apart in edges:
        repeats[key(row)[0]].append(is_apart and copies[key(row)] > 1)
    running = {y for y, each in repeats.items() if sum(each) >= max(2, len(each) / 2, len(pages) / 4)}
    removed, texts = set[int](), dict[str, str]()
    for row, is_apart in edges:
        text = text_of(row)
        is_everywhere = copies[key(row)] >= max(2, 0.8 * len(pages)) and len(row) == 1
        if (is_everywhere and not ends_sentence(text)) or (is_apart and key(row)[0] in running):
            removed.update(map(id, row))
            texts.setdefault(key(row)[1], text)
    return [[span for span in page if id(span) not in removed] for page in pages], list(texts.values())


def _without_page_numbers(pages: list[list[Span]], body_size: float) -> list[list[Span]]:
    """A page number counts up with the pages. It stands alone, or at one end of a header or a footer."""
    found: list[tuple[Span, str, int, bool]] = []
    for place, page in enumerate(pages, 1):
        for row, is_apart in _edges(page, body_size):
            for span in row if is_apart or len(row) == 1 else ():
                if number := _PAGE_NUMBER.fullmatch(span.text) or (is_apart and _numbered_line(span.text)):
                    rest = (span.text[: number.start()] + span.text[number.end() :]).strip(" |·•-–—,")
                    offset = int(number[1]) - place if number[1].isdecimal() else 0
                    is_plain = len(row) == 1 and not rest and span.size <= 1.15 * body_size
                    found.append((span, rest, offset, is_plain))
    offsets = Counter(offset for _, _, offset, _ in found)
    copies = Counter((round(span.y), rest, offset) for span, rest, offset, _ in found)
    rests = {
        id(span): rest
        for span, rest, offset, is_plain in found
        if (is_plain and (offset == 0 or offsets[offset] > 1))
        or copies[round(span.y), rest, offset] >= max(2, len(pages) / 4)
    }
    kept = ([replace(s, text=rests[id(s)]) if id(s) in rests else s for s in page] for page in pages)
    return [[span for span in page if span.text] for page in kept]


def _numbered_line(text: str) -> re.Match[str] | None:
    """The number in "Biology | 2" or "Biology page 2", but not in "Question 2"."""
    return re.search(
        r"(?:[|·•–—-] (?:page )?|\bpage )(\d{1,4})(?: ?(?:of|/) ?\d+)?$", text, re.I
    ) or re.match(r"(?:page )?(\d{1,4})(?: of \d+)? [|·•]", text, re.I)


def _edges(page: list[Span], body_size: float) -> Iterator[tuple[Row, bool]]:
    """The rows at the top and the bottom, and whether a gap sets them apart from the rest."""
    rows = rows_of(sorted(page, key=lambda span: (round(span.y), span.left)))
    steps = [b[0].y - a[0].y for a, b in pairwise(rows)]
    wide = max(1.8 * body_size, 1.2 * median_low(steps) if len(steps) > 4 else 0)
    for inward, gaps in ((rows, steps), (rows[::-1], steps[::-1])) if steps else ():
        count = 2 if len(rows) > 4 and gaps[0] <= wide < gaps[1] else 1
        for row in inward[:count]:
            yield row, gaps[count - 1] > wide


def columns(spans: list[Span], depth: int = 3) -> Iterator[list[Span]]:
    """The spans in reading order: a list for each column, and for each stretch that runs across columns."""
    gutter = _gutter(spans) if depth else None
    if gutter is None:
        yield spans
        return
    across = sorted(span.y for span in spans if span.left < gutter < span.right)
    beside = {round(span.y) for span in spans if span.left >= gutter}
    last_lines = [  # of paragraphs that run across
        span.y
        for span in spans
        if (above := bisect(across, span.y - 1))
        and span.y - across[above - 1] < 1.3 * span.size
        and round(span.y) not in beside
    ]
    across = sorted({*across, *last_lines})
    bands = defaultdict[int, list[Span]](list)  # odd ones cross the gutter, and even ones lie between those
    for span in spans:
        bands[bisect(across, span.y - span.size / 2) + bisect(across, span.y + span.size / 2)].append(span)
    whole: list[Span] = []
    for _, band in sorted(bands.items()):
        left, right = [s for s in band if s.right <= gutter], [s for s in band if s.left >= gutter]
        if len(left) + len(right) == len(band) and _are_columns(left, right):
            yield whole
            yield from columns(left, depth - 1)
            yield from columns(right, depth - 1)
            whole = []
        else:
            whole += band
    yield whole


def _prose(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if length_of(span.text) >= SHORTEST_PROSE]


def _gutter(spans: list[Span]) -> float | None:
    """Just left of where many lines start, with as many lines as possible wholly on each side."""
    prose = _prose(spans)

    def lines_beside(x: float) -> int:
        return min(sum(span.right <= x for span in prose), sum(span.left >= x for span in prose))

    starts = sorted(x - 2 for x, _ in Counter(round(span.left) for span in prose).most_common(8))
    best = max(starts, key=lines_beside, default=0)
    return best if lines_beside(best) >= 2 else None


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """In columns, sentences run on from line to line. In a table, each cell starts anew."""
    sides = _prose(left), _prose(right)
    if not all(sides):
        return False
    if all(side[0].is_bold for side in (left, right)) and left[0].y == right[0].y and len(sides[0]) < 20:
        return False  # a table's heads
    narrow, wide = sorted(max(span.right - span.left for span in side) for side in sides)
    runs_on = any(
        (span.text[0].islower() or not span.text[0].isascii() or ends_sentence(span.text))
        for span in sides[0]
    )
    is_prose = all(
        sum(len(span.text) for span in prose) > 0.4 * sum(len(span.text) for span in side)
        for prose, side in zip(sides, (left, right), strict=True)
    )
    is_drawn_in_turn = min(len(sides[0]), len(sides[1])) >= 8
    return runs_on and (is_prose or is_drawn_in_turn) and narrow > 0.4 * wide
