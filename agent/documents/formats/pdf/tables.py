"""Finds tables in a PDF: rows whose cells line up under those of the first row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from agent.documents.formats.blocks import Table
from agent.documents.formats.pdf.layout import BULLET, Row
from agent.documents.formats.pdf.spans import Span
from agent.text.words import has_words

WIDEST = 40  # in columns
TALLEST_CELL = 12  # in lines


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
    is_form = any(head.is_answered for head in heads)
    if not (2 <= len(heads) <= WIDEST and is_named) or is_form or BULLET.fullmatch(heads[0].text):
        return 1, None
    cells, end = _cells(rows, start)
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


def _cells(rows: Sequence[Row], start: int) -> tuple[list[list[str]], int]:
    """The cells, and the row after the last. Tall cells are drawn line by line, or cell by cell."""
    heads = rows[start]
    cells, column = [["", *(head.text for head in heads)]], len(heads)  # column 0 has no head
    for end in range(start + 1, len(rows)):
        row, places = rows[end], _columns(rows[end], heads)
        step = (row[0].y - rows[end - 1][0].y) / (row[0].size or 1)
        if not places or step > (4 if len(cells) == 1 else 6):
            return cells, end
        is_next_cell = places[0] > column and step < 3
        is_next_line = 0 < step < 1.6 and places[0] == column
        is_wrapped = (
            0 < step < 1.35 and len(row) < len(heads) and (row[0].text[:1].islower() or places[0] > 1)
        )
        if not (is_next_cell or is_next_line or is_wrapped):
            if len(row) == 1 and not _has_cell_beside(rows[end : end + TALLEST_CELL], heads):
                return cells, end
            cells.append([""] * (len(heads) + 1))
        for column, span in zip(places, row, strict=True):
            cells[-1][column] = f"{cells[-1][column]}\n{span.text}".strip()
    return cells, len(rows)


def _has_cell_beside(rows: Sequence[Row], heads: Row) -> bool:
    """Whether these rows start with a cell's lines, and go on with another cell at the same height."""
    first = _columns(rows[0], heads)
    for above, row in pairwise(rows):
        if (places := _columns(row, heads)) != first:
            return (
                bool(places)
                and places[-1] > first[0]
                and (len(row) > 1 or row[0].y < above[0].y + row[0].size)
            )
        if row[0].y - above[0].y > 1.6 * row[0].size:
            break
    return False


def _columns(row: Row, heads: Row) -> list[int]:
    """Each span's column, from 1. Empty if a span lies under several heads, or two under the same one."""
    places: list[int] = []
    for span in reversed(row):
        gaps = [max(head.left - span.right, span.left - head.right) for head in heads]
        if sum(gap < 0 for gap in gaps) > 1 or span.left > heads[-1].right + 4 * span.size:
            return []
        # A short cell may lie between heads that are centred. Then it belongs to the one on its right.
        place = next((n for n, head in enumerate(heads, 1) if span.left < head.right), len(heads))
        if places and place == places[0] and gaps[place - 1] >= 0:
            place -= 1
        if places and place >= places[0]:
            return []
        places.insert(0, place)
    return places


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
