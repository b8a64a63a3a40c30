"""Leaves out text that is struck out, by an annotation or by a line drawn through it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator

import pypdfium2
from pypdfium2 import raw

from agent.documents.formats.pdf.annotations import annotations, marked_boxes
from agent.documents.formats.pdf.glyphs import Box, Glyph
from agent.documents.formats.pdf.layout import BULLET, rows_of, text_of
from agent.documents.formats.pdf.spans import Span

THICKEST_LINE = 6  # in points


def erase_struck(glyphs: list[Glyph], page: pypdfium2.PdfPage) -> None:
    marks = [box for mark in annotations(page, raw.FPDF_ANNOT_STRIKEOUT) for box in marked_boxes(mark)]
    lines = list(_drawn_lines(page))
    for turns in {glyph.style.turns for glyph in glyphs} if marks or lines else ():
        text = _Text([glyph for glyph in glyphs if glyph.style.turns == turns])
        for mark in marks:
            _erase(text.crossed(mark.turned(turns), 0, 0.7))
        for line in (line.turned(turns) for line in lines):
            # Underlines are lower than this, and overlines and the bars of fractions are higher.
            if (crossed := text.crossed(line, 0.12, 0.55)) and _fits(line, crossed):
                _erase(crossed)


def without_struck_items(spans: Iterable[Span]) -> list[Span]:
    """A list's number is seldom struck with its item. Left alone, it would join the next one."""
    return [
        span
        for row in rows_of(spans)
        if not (BULLET.fullmatch(text_of(row).strip()) and row[-1].right - row[0].left > 3 * row[0].size)
        for span in row
        if span.text
    ]


class _Text:
    """Finds glyphs by their place, without looking at all of them for each line of a drawing."""

    def __init__(self, glyphs: list[Glyph]) -> None:
        self._rows = defaultdict[tuple[float, float], list[Glyph]](list)
        for glyph in sorted(glyphs, key=_middle):
            self._rows[glyph.style.y, glyph.style.size].append(glyph)
        self._baselines = sorted(self._rows)
        self._largest = max(size for _, size in self._rows)

    def crossed(self, box: Box, lowest: float, highest: float) -> list[Glyph]:
        """Those that the box's middle passes through, between two heights above the baseline, in ems."""
        middle, found = (box.top + box.bottom) / 2, []
        first, last = (bisect(self._baselines, (y, 0)) for y in (middle, middle + self._largest))
        for y, size in self._baselines[first:last]:
            if lowest * size < y - middle < highest * size:
                row = self._rows[y, size]
                found += row[bisect(row, box.left, key=_middle) : bisect(row, box.right, key=_middle)]
        return found


def _middle(glyph: Glyph) -> float:
    return glyph.middle


def _fits(line: Box, crossed: list[Glyph]) -> bool:
    """A strike is thin, and about as long as its words. A chart's grid or a rule behind a title goes on."""
    size = max(glyph.style.size for glyph in crossed)
    left, right = min(glyph.left for glyph in crossed), max(glyph.right for glyph in crossed)
    is_thin = line.bottom - line.top < min(0.3 * size, (line.right - line.left) / 1.5)
    return is_thin and left - line.left < size and line.right - right < 1.5 * size


def _erase(glyphs: list[Glyph]) -> None:
    for glyph in glyphs:
        glyph.text = ""


def _drawn_lines(page: pypdfium2.PdfPage) -> Iterator[Box]:
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        if raw.FPDFPath_CountSegments(path) > 10:  # more than the two rectangles of a double line
            continue
        bounds, group = path.get_bounds(), path.container
        while group:
            bounds, group = group.get_matrix().on_rect(*bounds), group.container
        box = Box.of(*bounds)
        if min(box.right - box.left, box.bottom - box.top) <= THICKEST_LINE:
            yield box
