"""Writes a filled form's values beside their labels, as in `Destination: Harwick Quarry.`"""

import re
from dataclasses import replace
from itertools import pairwise

from agent.documents.formats.blocks import ends_sentence, ends_with_colon
from agent.documents.formats.pdf.annotations import Field
from agent.documents.formats.pdf.glyphs import Box, Glyph
from agent.documents.formats.pdf.spans import Span
from agent.text.words import is_mostly_chinese

MOST_FIELDS = 1000  # on a page. Each is compared with all the page's text
LONGEST_LABEL = 40  # in characters, where there is no field to show that it is one
_USUAL_SIZE = 10.0
_BLANKS = set("_＿.…☐□○◯")  # what a form prints where a field lies
_STATES = {True: ("ticked", "已勾选"), False: ("not ticked", "未勾选"), "": ("(blank)", "（空白）")}


def without_blanks(glyphs: list[Glyph], fields: list[Field]) -> list[Glyph]:
    """Without the lines to write on, so that a label ends where its field starts."""

    def is_under(glyph: Glyph, box: Box) -> bool:
        y, size = glyph.style.y, glyph.style.size
        reach = 3 * size if glyph.text in "_＿" else 0
        return box.left - reach < glyph.middle < box.right + reach and box.top < y < box.bottom + size / 2

    return [g for g in glyphs if g.text not in _BLANKS or not any(is_under(g, f.box) for f in fields)]


def with_values(spans: list[Span], fields: list[Field]) -> list[Span]:
    if not fields:
        return _with_printed_values(spans)
    form = _Form(spans, fields)
    for field in sorted(fields, key=lambda field: field.box.left):
        if isinstance(field.value, bool):
            form.tick(field)
        else:
            form.write(field, field.value)
    return form.spans


def _with_printed_values(spans: list[Span]) -> list[Span]:
    """A form that was printed to a file has no fields. It draws its labels first, and the values last."""
    labels = {
        place + step
        for place, pair in enumerate(pairwise(spans))
        if all(ends_with_colon(span.text) and len(span.text) <= LONGEST_LABEL for span in pair)
        for step in (0, 1)
    }
    found, values = list(spans), set[int]()
    later = range(max(labels, default=len(spans)) + 1, len(spans))
    for place in sorted(labels)[:MOST_FIELDS]:
        label = spans[place]
        level = [
            n for n, s in enumerate(spans) if abs(s.y - label.y) < label.size / 2 and s.left > label.left
        ]
        value = min(level, key=lambda n: spans[n].left, default=None)
        if value is not None and value in later and spans[value].size <= 1.3 * label.size:
            found[place] = _answered(label, spans[value].text, spans[value].right)
            values.add(value)
    is_form = len(values) >= 2  # one alone may be a line of the next column
    return [span for place, span in enumerate(found) if place not in values] if is_form else spans


class _Form:
    def __init__(self, spans: list[Span], fields: list[Field]) -> None:
        self.spans, self._printed, self._fields = list(spans), spans, fields

    def write(self, field: Field, value: str) -> None:
        box = field.box
        before, after = self._beside(box)
        is_cell = self._is_after_name(box) and len(self._row(box)) > 1  # then a table's heads are the labels
        if value and before and after and _goes_on(after, box):  # a gap in a sentence
            text = re.sub(r" (?=[,.;，。])", "", f"{before.text} {value} {after.text}")
            self._put(before, replace(before, text=text, right=after.right))
            self.spans.remove(after)
        elif before and (ends_with_colon(before.text) or before.is_answered or not is_cell):
            self._answer(before, value, box.right)
        elif not before and (above := self._above(box)):
            self._answer(above, value, above.right)
        elif value:
            y, size = (before.y, before.size) if before else (box.top + _USUAL_SIZE, _USUAL_SIZE)
            span = Span(value, box.left, box.left + size, y, size)
            if field.description and not before:
                span = _answered(replace(span, text=field.description), value, box.right)
            earlier = [n for n, other in enumerate(self.spans) if (other.y, other.left) < (y, box.left)]
            self.spans.insert(max(earlier, default=-1) + 1, span)

    def tick(self, field: Field) -> None:
        box, row = field.box, self._row(field.box)
        before, after = self._beside(box)
        first = min(other.box.left for other in row)
        # The labels of a row are all on one side of their boxes, so the last box shows which.
        last = max((other.box for other in row if isinstance(other.value, bool)), key=lambda box: box.left)
        is_label_after = any(-4 < s.left - last.right < 2 * s.size for s in _level(self._printed, last))
        if not (is_label_after and after):
            self.write(field, _state(field.value, before))
        elif (
            before
            and any(span.left < first for span in _level(self._printed, box))
            and all(isinstance(other.value, bool) for other in row)
            and any(other.value for other in row)
        ):  # a question with its options, as in "Lunch? ☒ Yes ☐ No"
            self.spans.remove(after)
            if field.value:
                self._answer(before, after.text, after.right)
        else:
            label = replace(after, text=after.text.rstrip(".。"))
            self._put(after, _answered(label, _state(field.value, label), after.right))

    def _answer(self, label: Span, value: str, right: float) -> None:
        if value or not label.is_answered:  # a label alone would seem to lead in the next line
            self._put(label, _answered(label, value or _state("", label), right))

    def _put(self, old: Span, new: Span) -> None:
        self.spans[self.spans.index(old)] = new

    def _row(self, box: Box) -> list[Field]:
        return [field for field in self._fields if abs(field.box.top - box.top) < 4]

    def _is_after_name(self, box: Box) -> bool:
        """Whether all the text in its row comes before the row's first field."""
        first = min(field.box.left for field in self._row(box))
        return all(span.left < first for span in _level(self._printed, box))

    def _beside(self, box: Box) -> tuple[Span | None, Span | None]:
        """The nearest text on each side."""
        level = sorted(_level(self.spans, box), key=lambda span: span.left)
        before = [span for span in level if span.left < box.left]
        after = [span for span in level if span.left > box.right - span.size / 2]
        return before[-1] if before else None, after[0] if after else None

    def _above(self, box: Box) -> Span | None:
        over = [
            span
            for span in self.spans
            if span.left < box.right and span.right > box.left and -2 < box.top - span.y < 2 * span.size
        ]
        return max(over, key=lambda span: (span.y, -span.left), default=None)


def _level(spans: list[Span], box: Box) -> list[Span]:
    return [span for span in spans if box.top < span.y - 0.3 * span.size < box.bottom]


def _state(value: str | bool, label: Span | None) -> str:
    english, chinese = _STATES[value]
    return chinese if label and is_mostly_chinese(label.text) else english


def _goes_on(after: Span, box: Box) -> bool:
    is_near = after.left - box.right < 1.5 * after.size
    return is_near and (after.text[:1].islower() or after.text.startswith(tuple(",.;，。")))


def _answered(label: Span, value: str, right: float) -> Span:
    if label.is_answered:  # the value takes several fields
        text = f"{label.text.rstrip('.。')}, {value}"
    elif ends_with_colon(label.text) or ends_sentence(label.text):
        text = f"{label.text} {value}"
    else:
        text = f"{label.text}: {value}"
    if not ends_sentence(text):
        text += "。" if is_mostly_chinese(text) else "."
    return replace(label, text=text, right=right, is_answered=True)
