"""Finds the running headers, columns and tables among a PDF's spans."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from agent.documents.formats.blocks import Table, ends_sentence
from agent.documents.formats.pdf.spans import Span
from agent.documents.passages import length_of
from agent.text.words import has_words

Row = list[Span]  # on one baseline, from left to right

SHORTEST_PROSE = 20  # characters in a line of a column. Table cells are usually shorter
BULLET = re.compile(r"[•◦▪■□●○‣⁃►➢✓·\ufffd](?: |$)|[•●]|[-–*o](?: |$)|\(?(?:\d{1,2}|[a-z])[.)](?: |$)")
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
    edges = [(number, *edge) for number, page in enumerate(pages) for edge in _edges(page, body_size)]

    def key(row: Row) -> tuple[int, str]:
        return round(row[0].y / 4), re.sub(r"^\d+|\d+$|(?<=age )\d+|\d+(?= ?(/|of|页))", "", text_of(row))

    copies = Counter(key(row) for _, row, _ in edges)
    repeats = defaultdict[int, list[bool]](list)  # at each height. A header may change with the chapter
    for _, row, is_apart in edges:
        repeats[key(row)[0]].append(is_apart and copies[key(row)] > 1)
    running = {
        height for height, each in repeats.items() if sum(each) >= max(2, len(each) / 2, len(pages) / 4)
    }
    removed, texts = set[int](), dict[str, str]()
    for number, row, is_apart in edges:
        text, page_number = text_of(row), _PAGE_NUMBER.fullmatch(text_of(row))
        is_everywhere = (
            copies[key(row)] >= max(2, 0.8 * len(pages)) and len(row) == 1 and not ends_sentence(text)
        )
        if page_number and (is_apart or is_everywhere or page_number[1] == str(number + 1)):
            removed.update(map(id, row))
        elif is_everywhere or (is_apart and key(row)[0] in running):
            removed.update(map(id, row))
            texts.setdefault(key(row)[1], text)
    return [[span for span in page if id(span) not in removed] for page in pages], list(texts.values())


def _edges(page: list[Span], body_size: float) -> Iterator[tuple[Row, bool]]:
    """The rows at the top and the bottom, and whether a gap sets them apart from the rest."""
    rows = rows_of(sorted(page, key=lambda span: (round(span.y), span.left)))
    for inward in (rows, rows[::-1]) if len(rows) > 1 else ():
        gaps = [abs(a[0].y - b[0].y) > 1.8 * body_size for a, b in pairwise(inward[:3])]
        count = 2 if gaps == [False, True] and len(rows) > 4 else 1
        for row in inward[:count]:
            if all(span.size <= 1.15 * body_size for span in row):  # a larger one is a heading
                yield row, gaps[count - 1]


def columns(spans: list[Span], depth: int = 3) -> Iterator[list[Span]]:
    """The spans in reading order: a list for each column, and for each stretch that runs across columns."""
    gutter = _gutter(spans) if depth else None
    if gutter is None:
        yield spans
        return
    across = sorted(span.y for span in spans if span.left < gutter < span.right)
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


def with_tables(rows: Sequence[Row]) -> Iterator[Row | Table]:
    start = 0
    while start < len(rows):
        count, table = _table_at(rows, start)
        yield table or rows[start]
        start += count


def _table_at(rows: Sequence[Row], start: int) -> tuple[int, Table | None]:
    """The table whose first row this is, and how many rows it takes. Its cells line up under that row's."""
    heads = rows[start]
    if len(heads) < 2 or BULLET.fullmatch(heads[0].text):
        return 1, None
    extents = [(head.left, head.right) for head in heads]
    cells, end = [["", *(head.text for head in heads)]], start + 1  # the first column may have no head
    while end < len(rows):
        row, places = rows[end], [_column(span, extents) for span in rows[end]]
        step = (row[0].y - rows[end - 1][0].y) / (row[0].size or 1)
        if None in places or len(set(places)) < len(places) or not -4 < step < 4:
            break
        is_wrapped = step < 1.35 and len(row) < len(heads) and (len(row) == 1 or not row[0].text[0].isupper())
        if len(row) == 1 and not ((step < 1.6 and (places != [1] or row[0].text[0].islower())) or step <= 0):
            break
        if not (is_wrapped or len(row) == 1 or (step <= 0 and places[0] != 1)):
            cells.append([""] * (len(heads) + 1))
        for place, span in zip(places, row, strict=True):
            cells[-1][place or 0] = f"{cells[-1][place or 0]}\n{span.text}".strip()
        end += 1
    is_named = all(has_words(head.text) and not re.search(r"[=←∑]", head.text) for head in heads)
    if not is_named or len(cells) < (2 if len(heads) > 2 else 3):
        return 1, None
    if not any(row[0] for row in cells):
        cells = [row[1:] for row in cells]
    is_marked = all(head.is_bold for head in heads) and not all(span.is_bold for span in rows[end - 1])
    return end - start, Table(cells, is_marked)


def _column(span: Span, extents: list[tuple[float, float]]) -> int | None:
    """Counts from 1, with 0 for a span left of all heads. None if it lies under no head or under several."""
    under = [
        place for place, (left, right) in enumerate(extents, 1) if span.left < right and span.right > left
    ]
    return under[0] if len(under) == 1 else 0 if span.right <= extents[0][0] else None
