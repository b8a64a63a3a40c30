"""Joins a page's glyphs into spans: text on one line, with no wide gap."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from agent.documents.formats.characters import HOLE, normalized, subscript, superscript
from agent.documents.formats.pdf.glyphs import Glyph, Style

WIDE_GAP = 0.9  # in ems. Columns and table cells are further apart than this, and words are closer
_NO_VALUE = re.compile("[\x00-\x1f\ud800-\udfff\ue000-\uf8ff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    left: float
    right: float
    y: float  # of the baseline, growing down the page
    size: float
    is_bold: bool = False
    is_answered: bool = False  # it is a form's label, with the value that was filled in


@dataclass(slots=True)
class _Run:
    style: Style
    left: float
    right: float
    text: str


def spans_of(glyphs: list[Glyph]) -> Iterator[Span]:
    """One that is wholly struck out is empty."""
    return _spans(_runs(glyphs))


def _runs(glyphs: list[Glyph]) -> list[_Run]:
    """Glyphs that follow each other in one style."""
    runs: list[_Run] = []
    for glyph in glyphs:
        run, style, left = runs[-1] if runs else None, glyph.style, glyph.left
        if run and run.style == style and run.left - 1 <= left < run.right + WIDE_GAP * style.size:
            run.text += glyph.space + glyph.text
            run.right = glyph.right
        else:
            is_apart = run and left - run.right > 0.15 * max(run.style.size, style.size)
            is_under = run and left < run.right - 0.2 * style.size and style.y - run.style.y > style.size
            space = " " if is_apart or is_under else glyph.space
            runs.append(_Run(style, left, glyph.right, space + glyph.text))
    return runs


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
    text = re.sub("^[\ue000-\uf8ff](?= |$)", "•", re.sub(" +", " ", text.strip()))  # Word's bullets
    is_bold = all(run.style.is_bold for run in runs)
    return Span(normalized(_NO_VALUE.sub(HOLE, text)), runs[0].left, runs[-1].right, main.y, usual, is_bold)
