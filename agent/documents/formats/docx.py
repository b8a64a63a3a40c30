"""A Word file. Its XML is read run by run, as python-docx's `text` skips insertions, notes and equations."""

import io
import re
from collections.abc import Iterator
from itertools import groupby, takewhile

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from agent.documents.formats.blocks import Block, Heading, Item, Paragraph, Table
from agent.documents.formats.characters import HOLE, subscript, superscript
from agent.documents.formats.limits import check_length
from agent.documents.formats.office import Element, check_size, equation, name_of, reading

WIDEST_CELL = 63  # in columns: Word's own limit for a table
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": HOLE, "object": HOLE}
_UNREAD = ("del", "moveFrom", "pPr", "rPr", "rt", "Fallback")


def read(data: bytes) -> list[Block]:
    with reading(data, "DOCX"):
        document = docx.Document(io.BytesIO(data))
        parts = [
            parse_xml(link.target_part.blob)
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        check_size([document.element, *parts])
        notes = {(name_of(note), note.get(qn("w:id"))): note for part in parts for note in part}
        styles = {style.get(qn("w:styleId")): style for style in document.styles.element}
        return list(_Reader(styles, notes).blocks(document.element.body))


def _value(element: Element | None, path: str) -> str | None:
    """A property's value. One that is present without a value is switched on."""
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else found.get(qn("w:val"), "1")


def _is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


class _Reader:
    def __init__(
        self, styles: dict[str | None, Element], notes: dict[tuple[str, str | None], Element]
    ) -> None:
        self._styles, self._notes = styles, notes
        self._due: list[Element | None] = []  # the notes that the current block refers to
        self._boxes: list[Element] = []

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if name_of(element) not in ("p", "tbl"):
                yield from () if name_of(element) in _UNREAD else self.blocks(element)
                continue
            if name_of(element) == "tbl":
                yield self._table(element)
            else:
                yield self._paragraph(element, self._text(element))
            notes, boxes, self._due, self._boxes = self._due, self._boxes, [], []
            for note in notes:
                yield Paragraph("" if note is None else self._cell(note))
            for box in boxes:
                yield from self.blocks(box)

    def _inherited(self, element: Element, kind: str, path: str) -> str | None:
        """A property of a paragraph ("p") or a run ("r"), or else of its style and the styles behind that."""
        value, style = _value(element, f"w:{kind}Pr/{path}"), _value(element, f"w:{kind}Pr/w:{kind}Style")
        for _ in range(10):  # styles may refer to each other in a circle
            if value is None and style in self._styles and style:
                value = _value(self._styles[style], f"w:{kind}Pr/{path}")
                style = _value(self._styles[style], "w:basedOn")
        return value

    def _paragraph(self, element: Element, text: str) -> Block:
        style = _value(self._styles.get(_value(element, "w:pPr/w:pStyle") or ""), "w:name") or ""
        outline = self._inherited(element, "p", "w:outlineLvl")
        number = re.search(r"\d$", style)
        if text.strip() and style.lower().startswith(("title", "heading")):
            return Heading(text, int(number[0]) if number else 0)
        if text.strip() and outline not in (None, "9"):
            return Heading(text, int(outline or 0) + 1)
        if style.lower().startswith("toc "):  # the table of contents repeats the headings
            return Paragraph("")
        if self._inherited(element, "p", "w:numPr/w:numId") not in (None, "0"):
            level = self._inherited(element, "p", "w:numPr/w:ilvl")
            return Item(text, int(level) if level else int(number[0]) - 1 if number else 0)
        return Paragraph(text)

    def _text(self, paragraph: Element) -> str:
        scripts = {"superscript": superscript, "subscript": subscript}
        return "".join(
            scripts.get(position or "", str)("".join(text for _, text in pieces))
            for position, pieces in groupby(self._pieces(paragraph, None), lambda piece: piece[0])
        )

    def _pieces(self, parent: Element, position: str | None) -> Iterator[tuple[str | None, str]]:
        for element in parent:
            match name := name_of(element):
                case "t":
                    yield position, element.text or ""
                case "oMath":
                    yield None, equation(element)
                case "footnoteReference" | "endnoteReference":
                    key = name.removesuffix("Reference"), element.get(qn("w:id"))
                    self._due.append(self._notes.pop(key, None))
                case "txbxContent":
                    self._boxes.append(element)
                case "r":
                    if not _is_on(_value(element, "w:rPr/w:vanish")):
                        yield from self._pieces(element, self._inherited(element, "r", "w:vertAlign"))
                case _ if name in _SIGNS:
                    yield None, _SIGNS[name]
                case _ if name not in _UNREAD:
                    yield from self._pieces(element, position)

    def _cell(self, cell: Element) -> str:
        paragraphs = (p for p in cell.iter(qn("w:p")) if next(p.iterancestors(qn("w:p")), None) is None)
        return " ".join(map(self._text, paragraphs)).strip()

    def _table(self, table: Element) -> Table:
        lines, rows, characters = _children(table, "tr"), list[list[str]](), 0
        for line in lines:
            above = rows[-1] if rows else []
            row = [""] * min(int(_value(line, "w:trPr/w:gridBefore") or 0), WIDEST_CELL)
            for cell in _children(line, "tc"):
                is_merged = _value(cell, "w:tcPr/w:vMerge") in ("1", "continue") and len(row) < len(above)
                text = above[len(row)] if is_merged else self._cell(cell)
                width = min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), WIDEST_CELL)
                check_length(characters := characters + (len(text) + 1) * width)
                row += [text] * width
            rows.append(row)
        style, look = (
            self._styles.get(_value(table, "w:tblPr/w:tblStyle") or ""),
            table.find("*/w:tblLook", nsmap),
        )
        is_styled = (
            style is not None
            and style.find("w:tblStylePr[@w:type='firstRow']", nsmap) is not None
            and (look is None or look.get(qn("w:firstRow")) != "0")
        )
        return Table(rows, len(list(takewhile(_is_head, lines))) or is_styled)


def _children(parent: Element, name: str) -> list[Element]:
    """Also those inside a content control."""
    return [each for each in parent.iter(qn(f"w:{name}")) if next(each.iterancestors(parent.tag)) is parent]


def _is_head(row: Element) -> bool:
    runs = [run for run in row.iter(qn("w:r")) if run.findtext(qn("w:t"), "").strip()]
    is_bold = bool(runs) and all(_is_on(_value(run, "w:rPr/w:b")) for run in runs)
    return is_bold or _is_on(_value(row, "w:trPr/w:tblHeader"))
