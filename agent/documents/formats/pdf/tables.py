"""Finds tables in a PDF: rows whose cells line up under those of the first row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.documents.formats.blocks import Table
from agent.documents.formats.pdf.layout import BULLET, Row
from agent.documents.formats.pdf.spans import Span
from agent.text.words import has_words

WIDEST = 40  # in columns


def with_tables(rows: Sequence[Row]) -> Iterator[Row | Table]:
    start = 0
    while start < len(rows):
        count, table = _table_at(rows, start)
        if not table and _spans_heads(rows, start):
            count, table = _table_at(rows, start + 1, above=rows[start])
            count = count + 1 if table else 1
        yield table or rows[start]
        start += count


def _spans_heads(rows: Sequence[Row], start: int) -> bool:
    """Whether this row has heads that each cover several heads of the next row."""
    row, below = rows[start], rows[start + 1] if start + 1 < len(rows) else []
    return 2 <= len(row) <= len(below) / 2 and 0 < below[0].y - row[0].y < 2.5 * row[0].size


def _table_at(rows: Sequence[Row], start: int, above: Row | None = None) -> tuple[int, Table | None]:
    """How many rows are taken, and the table that starts here, if there is one."""
    heads = rows[start]
    is_named = all(has_words(head.text) and not re.search("[=←∑]", head.text) for head in heads)
    if not (2 <= len(heads) <= WIDEST and is_named) or BULLET.fullmatch(heads[0].text):
        return 1, None
    cells, end = [["", *(head.text for head in heads)]], start + 1  # the first column may have no head
    while end < len(rows):
        row, places = rows[end], [_column(span, heads) for span in rows[end]]
        step = (row[0].y - rows[end - 1][0].y) / (row[0].size or 1)
        if None in places or len(set(places)) < len(places) or abs(step) > 4:
            break
        is_close = step <= 0 or (step < 1.6 and (places != [1] or row[0].text[:1].islower()))
        if len(row) == 1 and not is_close:
            break
        is_wrapped = step < 1.35 and len(row) < len(heads) and not row[0].text[:1].isupper()
        if not (is_wrapped or len(row) == 1 or (step <= 0 and places[0] != 1)):
            cells.append([""] * (len(heads) + 1))
        for place, span in zip(places, row, strict=True):
            cells[-1][place or 0] = f"{cells[-1][place or 0]}\n{span.text}".strip()
        end += 1
    if len(cells) < (2 if len(heads) > 2 else 3):
        return 1, None
    is_bold = all(head.is_bold for head in heads) and not all(span.is_bold for span in rows[end - 1])
    has_digits = [bool(re.search(r"\d", "".join(row))) for row in cells[:3]]
    table = Table(cells, 2 if cells[1][0] and has_digits == [False, False, True] else is_bold)
    if above:
        table = Table([["", *(_head_over(head, above) for head in heads)], *cells], 2)
    if not any(row[0] for row in cells):
        table = replace(table, rows=[row[1:] for row in table.rows])
    return end - start, table


def _column(span: Span, heads: Row) -> int | None:
    """Counts from 1, with 0 for a span left of all heads. None if it lies under no head or under several."""
    under = [
        place for place, head in enumerate(heads, 1) if span.left < head.right and span.right > head.left
    ]
    return under[0] if len(under) == 1 else 0 if span.right <= heads[0].left else None


def _head_over(head: Span, above: Row) -> str:
    def distance(one: Span, other: Span) -> float:
        return abs(one.left + one.right - other.left - other.right)

    nearest = min(above, key=lambda span: distance(span, head))
    return nearest.text if distance(nearest, head) <= distance(above[0], above[1]) / 2 else ""


def continued(table: Table, earlier: Table) -> Table:
    """A table that goes on from the page before gets that page's heads, unless it repeats them."""
    heads = earlier.rows[: earlier.head_rows or 1]
    if table.head_rows or len(table.rows[0]) != len(heads[0]) or table.rows[0] == heads[0]:
        return table
    return Table([*heads, *table.rows], earlier.head_rows)
