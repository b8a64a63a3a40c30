"""A Word file, as it reads with its tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, takewhile

from agent.documents.formats.blocks import Block, Heading, Item, Paragraph, Table
from agent.documents.formats.characters import HOLE, subscript, superscript
from agent.documents.formats.docx_numbers import Numbers
from agent.documents.formats.limits import check_length
from agent.documents.formats.numbering import labelled
from agent.documents.formats.office import NAMESPACES, ON, Element, equation, name_of, qn, reading, value_of

WIDEST_CELL = 63  # in columns: Word's own limit for a table
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": HOLE, "object": HOLE}
_UNREAD = ("del", "moveFrom", "pPr", "rPr", "rt", "Fallback")
_CANCELLING = ("w:strike", "w:dstrike", "w:vanish")


def read(data: bytes) -> list[Block]:
    with reading(data, "DOCX") as package:
        name, document = package.main("w:document")

        def elements(*kinds: str) -> list[Element]:
            return [each for kind in kinds for part in package.linked(name, kind) for each in part]

        notes = {(name_of(note), note.get(qn("w:id"))): note for note in elements("footnotes", "endnotes")}
        styles = {style.get(qn("w:styleId")): style for style in elements("styles")}
        return list(_Reader(styles, notes, Numbers(elements("numbering"))).blocks(document))


class _Reader:
    def __init__(
        self,
        styles: dict[str | None, Element],
        notes: dict[tuple[str, str | None], Element],
        numbers: Numbers,
    ) -> None:
        self._styles, self._notes, self._numbers = styles, notes, numbers
        self._of_style = cache(self._look_up)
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
                yield self._paragraph(element)
            notes, boxes, self._due, self._boxes = self._due, self._boxes, [], []
            for note in notes:
                yield Paragraph("" if note is None else self._cell(note))
            for box in boxes:
                yield from self.blocks(box)

    def _look_up(self, style: str | None, path: str) -> str | None:
        """A property of a style, or else of the styles that it is based on."""
        value = None
        for _ in range(10):  # styles may refer to each other in a circle
            if value is None and style and style in self._styles:
                value, style = value_of(self._styles[style], path), value_of(self._styles[style], "w:basedOn")
        return value

    def _inherited(self, paragraph: Element, path: str) -> str | None:
        path = f"w:pPr/{path}"
        return value_of(paragraph, path) or self._of_style(value_of(paragraph, "w:pPr/w:pStyle"), path)

    def _of_run(self, run: Element, paragraph_style: str | None, *names: str) -> list[str | None]:
        own = {each.tag: each.get(qn("w:val"), "1") for each in run.iterfind("w:rPr/*", NAMESPACES)}
        return [
            own.get(qn(name))
            or self._of_style(own.get(qn("w:rStyle")), f"w:rPr/{name}")
            or self._of_style(paragraph_style, f"w:rPr/{name}")
            for name in names
        ]

    def _paragraph(self, element: Element) -> Block:
        text, level = self._numbered(element)
        style = value_of(self._styles.get(value_of(element, "w:pPr/w:pStyle") or ""), "w:name") or ""
        outline = self._inherited(element, "w:outlineLvl")
        number = re.search(r"\d$", style)
        if text.strip() and style.lower().startswith(("title", "heading")):
            return Heading(text, int(number[0]) if number else 0)
        if text.strip() and outline not in (None, "9"):
            return Heading(text, int(outline or 0) + 1)
        if style.lower().startswith("toc "):  # the table of contents repeats the headings
            return Paragraph("")
        if level is None:
            return Paragraph(text)
        return Item(text, level or (int(number[0]) - 1 if number else 0))  # as in "List Bullet 2"

    def _numbered(self, paragraph: Element) -> tuple[str, int | None]:
        """The text after its automatic number, and its level if it is in a list."""
        text, name = self._text(paragraph), self._inherited(paragraph, "w:numPr/w:numId")
        if name is None or name == "0":
            return text, None
        stated = self._inherited(paragraph, "w:numPr/w:ilvl")
        style = value_of(paragraph, "w:pPr/w:pStyle")
        level = int(stated) if stated else self._numbers.level_of_style(name, style) or 0
        is_gone = any(
            value_of(paragraph, f"w:pPr/w:rPr/w:{mark}") in ON for mark in ("del", "moveFrom", "vanish")
        )
        number = "" if is_gone and not text.strip() else self._numbers.next(name, level)
        return f"{number} {text}" if number and text.strip() else text, level

    def _text(self, paragraph: Element) -> str:
        scripts = {"superscript": superscript, "subscript": subscript}
        style = value_of(paragraph, "w:pPr/w:pStyle")
        return "".join(
            scripts.get(position or "", str)("".join(text for _, text in pieces))
            for position, pieces in groupby(self._pieces(paragraph, style, None), lambda piece: piece[0])
        )

    def _pieces(
        self, parent: Element, style: str | None, position: str | None
    ) -> Iterator[tuple[str | None, str]]:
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
                    raised, *marks = self._of_run(element, style, "w:vertAlign", *_CANCELLING)
                    if not any(mark in ON for mark in marks):
                        yield from self._pieces(element, style, raised)
                case _ if name in _SIGNS:
                    yield None, _SIGNS[name]
                case _ if name not in _UNREAD:
                    yield from self._pieces(element, style, position)

    def _cell(self, cell: Element) -> str:
        paragraphs = (p for p in cell.iter(qn("w:p")) if next(p.iterancestors(qn("w:p")), None) is None)
        return " ".join(labelled(self._numbered(each)[0]) for each in paragraphs).strip()

    def _table(self, table: Element) -> Table:
        lines = [line for line in _children(table, "tr") if value_of(line, "w:trPr/w:del") is None]
        rows, characters = list[list[str]](), 0
        for line in lines:
            above = rows[-1] if rows else []
            row = [""] * min(int(value_of(line, "w:trPr/w:gridBefore") or 0), WIDEST_CELL)
            for cell in _children(line, "tc"):
                is_merged = value_of(cell, "w:tcPr/w:vMerge") in ("1", "continue") and len(row) < len(above)
                text = above[len(row)] if is_merged else self._cell(cell)
                width = min(int(value_of(cell, "w:tcPr/w:gridSpan") or 1), WIDEST_CELL)
                check_length(characters := characters + (len(text) + 1) * width)
                row += [text] * width
            rows.append(row)
        style, look = (
            self._styles.get(value_of(table, "w:tblPr/w:tblStyle") or ""),
            table.find("*/w:tblLook", NAMESPACES),
        )
        is_styled = (
            style is not None
            and style.find("w:tblStylePr[@w:type='firstRow']", NAMESPACES) is not None
            and (look is None or look.get(qn("w:firstRow")) != "0")
        )
        return Table(rows, len(list(takewhile(_is_head, lines))) or is_styled)


def _children(parent: Element, name: str) -> list[Element]:
    """Also those inside a content control."""
    return [each for each in parent.iter(qn(f"w:{name}")) if next(each.iterancestors(parent.tag)) is parent]


def _is_head(row: Element) -> bool:
    runs = [run for run in row.iter(qn("w:r")) if run.findtext(qn("w:t"), "").strip()]
    is_bold = bool(runs) and all(value_of(run, "w:rPr/w:b") in ON for run in runs)
    return is_bold or value_of(row, "w:trPr/w:tblHeader") in ON
