"""A PowerPoint file: each slide's text and tables, then its speaker notes."""

import io
import zipfile
from collections.abc import Iterator
from itertools import groupby

import pptx
from pptx.oxml.ns import qn
from pptx.slide import Slide

from agent.documents.formats.blocks import Block, Heading, Item, Place, Table, ends_with_colon
from agent.documents.formats.characters import subscript, superscript
from agent.documents.formats.limits import check_length, check_pages
from agent.documents.formats.office import Element, check_size, equation, name_of, reading

LONGEST_UNMARKED_TITLE = 80
_ON_EVERY_SLIDE = ("dt", "ftr", "hdr", "sldNum")  # kinds of placeholder


def read(data: bytes) -> list[Block]:
    with reading(data, "PPTX"):
        names = zipfile.ZipFile(io.BytesIO(data)).namelist()
        check_pages(sum(name.startswith("ppt/slides/slide") for name in names))  # before any is parsed
        slides = pptx.Presentation(io.BytesIO(data)).slides
        check_pages(len(slides))
        notes = [slide.notes_slide.element if slide.has_notes_slide else None for slide in slides]
        check_size([*(slide.element for slide in slides), *(page for page in notes if page is not None)])
        blocks: list[Block] = []
        for number, (slide, page) in enumerate(zip(slides, notes, strict=True), 1):
            blocks += [Heading("", 0), Place(f"slide {number}"), *_slide(slide)]
            if page is not None:
                blocks.append(Place(f"notes of slide {number}"))
                blocks += [item for shape in _shapes(page) for item in _items(shape)]
        return blocks


def _slide(slide: Slide) -> Iterator[Block]:
    shapes = list(_shapes(slide.element))
    if (title := _title(shapes)) is not None:
        yield Heading(_all_text(title), 0)
    for shape in shapes:
        if (table := shape.find(f".//{qn('a:tbl')}")) is not None:
            yield _table(table)
        elif shape is not title:
            yield from _items(shape)
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):  # SmartArt
            yield from _items(pptx.oxml.parse_xml(link.target_part.blob))


def _shapes(parent: Element) -> Iterator[Element]:
    """Those with text, also inside groups."""
    for element in parent:
        if name_of(element) in ("sp", "graphicFrame"):
            if _placeholder(element) not in _ON_EVERY_SLIDE and _all_text(element):
                yield element
        elif name_of(element) != "Fallback":  # a picture of the shape before it, for older programs
            yield from _shapes(element)


def _placeholder(shape: Element) -> str | None:
    found = shape.find(f".//{qn('p:ph')}")
    return None if found is None else found.get("type", "body")


def _title(shapes: list[Element]) -> Element | None:
    """The title's placeholder. Many slides have only text boxes, and then it is a short one at the top."""
    for shape in shapes:
        if _placeholder(shape) in ("title", "ctrTitle"):
            return shape

    def top(shape: Element) -> float:
        offset = shape.find(f".//{qn('a:off')}")
        return float("inf") if offset is None else int(offset.get("y", 0))

    first = min(shapes, key=top, default=None)
    if first is None or name_of(first) != "sp" or len(_all_text(first)) > LONGEST_UNMARKED_TITLE:
        return None
    return first if len(list(_items(first))) == 1 and not _all_text(first).endswith((".", "。")) else None


def _items(shape: Element) -> Iterator[Item]:
    """Bullets after a line that ends with a colon belong to it, even if they are not indented."""
    lead_in: int | None = None  # that line's level
    is_next = False
    for paragraph in shape.iter(qn("a:p")):
        if not (text := _text(paragraph).strip()):
            continue
        style = paragraph.find(qn("a:pPr"))
        level = 0 if style is None else int(style.get("lvl", 0))
        has_no_bullet = style is not None and style.find(qn("a:buNone")) is not None
        if lead_in is not None and (level < lead_in or (level > lead_in if is_next else has_no_bullet)):
            lead_in = None
        is_next = ends_with_colon(text) and lead_in in (None, level)
        lead_in = level if is_next else lead_in
        yield Item(text, level + (lead_in is not None and not is_next))


def _all_text(shape: Element) -> str:
    return " ".join(map(_text, shape.iter(qn("a:p")))).strip()


def _text(paragraph: Element) -> str:
    def script(element: Element) -> int:
        style = element.find(qn("a:rPr"))
        baseline = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
        return (baseline > 0) - (baseline < 0)

    def piece(element: Element) -> str:
        match name_of(element):
            case "br":
                return "\n"
            case "r" | "fld" if element.get("type") != "slidenum":
                return str(element.findtext(qn("a:t"), ""))
            case "m":
                return equation(element)
        return ""

    return "".join(
        {1: superscript, -1: subscript}.get(position, str)("".join(map(piece, runs)))
        for position, runs in groupby(paragraph, script)
    )


def _table(table: Element) -> Table:
    rows: list[list[str]] = []
    characters = 0
    for line in table.iter(qn("a:tr")):
        above, row = rows[-1] if rows else [], list[str]()
        for column, cell in enumerate(line.iter(qn("a:tc"))):
            if cell.get("vMerge") in ("1", "true") and column < len(above):
                row.append(above[column])
            else:
                row.append(row[-1] if row and cell.get("hMerge") in ("1", "true") else _all_text(cell))
            check_length(characters := characters + len(row[-1]))
        rows.append(row)
    style = table.find(qn("a:tblPr"))
    return Table(rows, style is not None and style.get("firstRow") in ("1", "true"))
