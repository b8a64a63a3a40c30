"""Reads each page's glyphs with PDFium, and joins them into spans: text on one line, with no wide gap."""

import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double, create_string_buffer
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from agent.documents.formats.characters import HOLE, normalized, subscript, superscript
from agent.documents.formats.limits import check_length, check_pages
from agent.errors import AgentError

WIDE_GAP = 0.9  # in ems. Columns and table cells are further apart than this, and words are closer
_NO_VALUE = re.compile("[\x00-\x1f\ud800-\udfff\ue000-\uf8ff\ufffe\uffff]")
_BOLD = re.compile(rb"bold|black|medi\b|demi|cmbx|sfbx", re.I)
_LAST_HYPHEN = 2  # PDFium's code for a hyphen at the end of a line
_pdfium = threading.Lock()  # PDFium is not thread-safe


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    left: float
    right: float
    y: float  # of the baseline, growing down the page
    size: float
    is_bold: bool = False


class _Style(NamedTuple):
    y: float
    size: float
    is_bold: bool
    turns: int  # the direction of writing, in quarter turns


@dataclass(slots=True)
class _Run:
    style: _Style
    left: float
    right: float
    text: str


def read_pages(data: bytes) -> list[list[Span]]:
    """Spans are in the order in which they are drawn."""
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(data)) as document:
            check_pages(len(document))
            pages, characters = [], 0
            for page in document:
                with closing(page), closing(page.get_textpage()) as text:
                    check_length(characters := characters + text.count_chars())
                    spans = list(_spans(_runs(text)))
                    is_scanned = not spans and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
                    pages.append([Span(HOLE, 0, 0, 0, 0)] if is_scanned else spans)
            return pages
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise AgentError("it is encrypted. Save a copy without the password.") from None
        raise AgentError("it is damaged, or is not a PDF.") from None


def _runs(page: pypdfium2.PdfTextPage) -> list[_Run]:
    """Glyphs that follow each other in one style."""
    runs: list[_Run] = []
    handle, box, space, edges = page.raw, raw.FS_RECTF(), "", None
    style = _Style(0, 0, False, 0)
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        is_unmapped = raw.FPDFText_HasUnicodeMapError(handle, index)  # then `code` is the font's own number
        if code in (9, 10, 13, 32, 160) and (code == 32 or not is_unmapped):
            space = space if code in (10, 13) else " "  # PDFium also breaks lines after a superscript
            continue
        glyph = HOLE if is_unmapped or code > 0x10FFFF else "-" if code == _LAST_HYPHEN else chr(code)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        if edges != (edges := (box.top, box.bottom)):  # asking for every glyph's style would be slow
            style = _style(page, index)
        if style.turns == 0:
            left, right = box.left, box.right
        else:
            left, right = ((box.bottom, box.top), (-box.right, -box.left), (-box.top, -box.bottom))[
                style.turns - 1
            ]
        run = runs[-1] if runs else None
        if run and run.style == style and run.left - 1 <= left < run.right + WIDE_GAP * style.size:
            run.text += space + glyph
            run.right = right
        else:
            is_apart = run and left - run.right > 0.15 * max(run.style.size, style.size)
            is_under = run and left < run.right - 0.2 * style.size and style.y - run.style.y > style.size
            space = " " if is_apart or is_under else space
            runs.append(_Run(style, left, right, space + glyph))
        space = ""
    return runs


def _style(page: pypdfium2.PdfTextPage, index: int) -> _Style:
    matrix, x, y, font = raw.FS_MATRIX(), c_double(), c_double(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetFontInfo(page, index, font, len(font), None)
    turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
    baseline = (-y.value, x.value, y.value, -x.value)[turns]
    return _Style(round(baseline, 1), round(size, 1), bool(_BOLD.search(font.value)), turns)


def _spans(runs: list[_Run]) -> Iterator[Span]:
    line: list[_Run] = []
    for run in runs:
        if line:
            last, size = line[-1], max(line[0].style.size, line[-1].style.size, run.style.size)
            is_level = min(abs(run.style.y - each.style.y) for each in (line[0], last)) < 0.7 * size
            if not (is_level and last.left - size <= run.left < last.right + WIDE_GAP * size):
                yield _span(line)
                line = []
        line.append(run)
    if line:
        yield _span(line)


def _span(runs: list[_Run]) -> Span:
    sizes = Counter[float]()
    for run in runs:
        sizes[run.style.size] += len(run.text)
    usual = sizes.most_common(1)[0][0]
    main = next(run.style for run in runs if run.style.size >= usual)

    def position(run: _Run) -> int:
        shift = main.y - run.style.y if run.style.size < 0.9 * main.size else 0
        return (shift > 0.15 * main.size) - (shift < -0.08 * main.size)

    text = ""
    for place, group in groupby(runs, position):
        piece = "".join(run.text for run in group)
        is_note_mark = place == 1 and piece.strip().isdigit() and text.endswith(tuple(".,:;?!”。，"))
        text += "" if is_note_mark else {1: superscript, -1: subscript}.get(place, str)(piece)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
    text = re.sub("^[\ue000-\uf8ff](?= |$)", "•", text.strip())  # Word's bullets are private characters
    is_bold = all(run.style.is_bold for run in runs)
    return Span(normalized(_NO_VALUE.sub(HOLE, text)), runs[0].left, runs[-1].right, main.y, usual, is_bold)
