"""Reads a page's glyphs with PDFium: what each one says, where it stands, and in which style."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from agent.documents.formats.characters import HOLE

_BOLD = re.compile(rb"bold|black|medi\b|demi|cmbx|sfbx", re.I)
_LAST_HYPHEN = 2  # PDFium's code for a hyphen at the end of a line
_UNORDERED = 2 * HOLE  # one alone, at the start of a line, would be taken for a bullet


class Box(NamedTuple):
    """As seen by someone who reads the text in it: `top` is less than `bottom`."""

    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def of(cls, left: float, bottom: float, right: float, top: float) -> "Box":
        """From a PDF's own coordinates, which grow up the page."""
        return cls(min(left, right), max(left, right), -max(top, bottom), -min(top, bottom))

    def turned(self, turns: int) -> "Box":
        return Box(-self.bottom, -self.top, self.left, self.right).turned(turns - 1) if turns else self


class Style(NamedTuple):
    y: float  # of the baseline, growing down the page
    size: float
    is_bold: bool
    turns: int  # the direction of writing, in quarter turns


@dataclass(slots=True)
class Glyph:
    style: Style
    left: float
    right: float
    text: str  # empty if it is left out, but still takes up its place in the line
    space: str  # before it

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def read_glyphs(page: pypdfium2.PdfTextPage) -> list[Glyph]:
    """In the order in which they are drawn."""
    lines = groupby(_in_true_sizes(list(_glyphs(page))), lambda glyph: glyph.style.y)
    return [glyph for _, line in lines for glyph in _without_right_to_left(list(line))]


def _glyphs(page: pypdfium2.PdfTextPage) -> Iterator[Glyph]:
    handle, box, space, edges = page.raw, raw.FS_RECTF(), "", None
    style = Style(0, 0, False, 0)
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, index)  # then `code` is the font's own number
        if code in (9, 10, 13, 32, 160) and (code == 32 or not is_unmapped):
            space = space if code in (10, 13) else " "  # PDFium also breaks lines after a superscript
            continue
        text = HOLE if is_unmapped or code > 0x10FFFF else "-" if code == _LAST_HYPHEN else chr(code)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        if edges != (edges := (box.top, box.bottom)):  # asking for every glyph's style would be slow
            style = _style(page, index)
        left, right = box.left, box.right
        if style.turns:
            left, right, _, _ = Box.of(left, box.bottom, right, box.top).turned(style.turns)
        yield Glyph(style, left, right, text, space)
        space = ""


def _style(page: pypdfium2.PdfTextPage, index: int) -> Style:
    matrix, x, y, font = raw.FS_MATRIX(), c_double(), c_double(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
    turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
    baseline = (-y.value, x.value, y.value, -x.value)[turns]
    return Style(round(baseline, 1), round(size, 1), bool(_BOLD.search(font.value)), turns)


def _in_true_sizes(glyphs: list[Glyph]) -> list[Glyph]:
    """A Type 3 font has a scale of its own, which PDFium leaves out. A letter is about half an em wide."""
    by_size = defaultdict[float, list[Glyph]](list)
    for glyph in glyphs:
        by_size[glyph.style.size].append(glyph)
    for size, group in by_size.items():
        if (width := median(glyph.right - glyph.left for glyph in group)) > 3 * size:
            for glyph in group:
                glyph.style = glyph.style._replace(size=round(2 * width, 1))
    return glyphs


def _without_right_to_left(line: list[Glyph]) -> list[Glyph]:
    """PDFium gives some Arabic and Hebrew words backwards, and others not. So each stretch becomes a hole."""
    directions = [unicodedata.bidirectional(glyph.text) for glyph in line]
    if not (count := directions.count("R") + directions.count("AL")):
        return line
    letters = "".join({"R": "R", "AL": "R", "L": "L"}.get(direction, " ") for direction in directions)
    stretches = re.finditer(".+" if count > letters.count("L") else "R([R ]*R)?", letters)
    for start, end in reversed([found.span() for found in stretches]):
        left, right = min(g.left for g in line[start:end]), max(g.right for g in line[start:end])
        line[start:end] = [Glyph(line[start].style, left, right, _UNORDERED, line[start].space)]
    return line
