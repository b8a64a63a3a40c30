"""A PowerPoint file: each slide's text and tables, then its speaker notes."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from agent.documents.formats.blocks import Block, Heading, Item, Place, Table, ends_with_colon
from agent.documents.formats.characters import subscript, superscript
from agent.documents.formats.limits import check_length, check_pages
from agent.documents.formats.numbering import labelled, numeral
from agent.documents.formats.office import NAMESPACES, ON, Element, equation, name_of, qn, reading

LONGEST_UNMARKED_TITLE = 80
_ON_EVERY_SLIDE = ("dt", "ftr", "hdr", "sldNum")  # kinds of placeholder
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一"}
_AROUND_NUMERAL = {"ParenBoth": "({})", "ParenR": "{})"}
_BULLETS = ("buNone", "buChar", "buBlip", "buAutoNum")


def read(data: bytes) -> list[Block]:
    with reading(data, "PPTX") as package:
        main, presentation = package.main("p:presentation")
        links, layout = package.links(main, "slide"), cache(package.part)
        names = [links[each.get(qn("r:id"))] for each in presentation.iterfind("*/p:sldId", NAMESPACES)]
        check_pages(len(names))
        slides = [package.part(name) for name in names]  # so that too long a file is refused at once
        blocks: list[Block] = []
        for number, (name, slide) in enumerate(zip(names, slides, strict=True), 1):
            if slide.get("show", "1") not in ON:
                continue
            layouts = [layout(each) for each in package.links(name, "slideLayout").values()]
            blocks += [Heading("", 0), Place(f"slide {number}"), *_slide(slide, layouts)]
            blocks += [
                item for smart_art in package.linked(name, "diagramData") for item in _items(smart_art)
            ]
            for notes in package.linked(name, "notesSlide"):
                blocks.append(Place(f"notes of slide {number}"))
                blocks += [item for shape in _shapes(notes) for item in _items(shape)]
        return blocks


def _slide(slide: Element, layouts: Sequence[Element]) -> Iterator[Block]:
    shapes = list(_shapes(slide))
    if (title := _title(shapes)) is not None:
        yield Heading(_all_text(title), 0)
    for shape in shapes:
        if (table := shape.find(f".//{qn('a:tbl')}")) is not None:
            yield _table(table)
        elif shape is not title:
            indexes = {each.get("idx") for each in shape.iter(qn("p:ph"))}
            places = [
                each for layout in layouts for each in layout.iter(qn("p:ph")) if each.get("idx") in indexes
            ]
            yield from _items(shape, *(next(place.iterancestors(qn("p:sp")), place) for place in places))


def _shapes(parent: Element) -> Iterator[Element]:
    """Those that are shown and have text, also inside groups."""
    for element in parent:
        if any(each.get("hidden") in ON for each in element.iterfind("*/p:cNvPr", NAMESPACES)):
            continue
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


def _lines(shape: Element, *layouts: Element) -> Iterator[tuple[str, int, str]]:
    """Each paragraph's text after its automatic number, its level, and its own kind of bullet."""
    counts: dict[int, tuple[tuple[str, str], int]] = {}  # by level: the numbering, and the last number
    for paragraph in shape.iter(qn("a:p")):
        if not "".join(paragraph.itertext()).strip():
            continue
        own = paragraph.findall("a:pPr", NAMESPACES)
        level = int(own[0].get("lvl", 0)) if own else 0
        path = f"p:txBody/a:lstStyle/a:lvl{level + 1}pPr"
        styles = [*own, *(style for each in (shape, *layouts) for style in each.findall(path, NAMESPACES))]
        bullet = next((each for style in styles for each in style if name_of(each) in _BULLETS), paragraph)
        before, counts = counts.get(level), {outer: count for outer, count in counts.items() if outer < level}
        text = _text(paragraph).strip()
        if name_of(bullet) == "buAutoNum":
            scheme, start = numbering = bullet.get("type", ""), bullet.get("startAt", "1")
            counts[level] = numbering, before[1] + 1 if before and before[0] == numbering else int(start)
            kind = next((kind for name, kind in _NUMERALS.items() if scheme.startswith(name)), "1")
            form = next((form for name, form in _AROUND_NUMERAL.items() if scheme.endswith(name)), "{}.")
            text = text and f"{form.format(numeral(counts[level][1], kind))} {text}"
        if text:
            yield text, level, name_of(bullet) if bullet.getparent() in own else ""


def _items(shape: Element, *layouts: Element) -> Iterator[Item]:
    """Bullets after a line that ends with a colon belong to it, even if they are not indented."""
    lead_in: int | None = None  # that line's level
    is_next = False
    for text, level, bullet in _lines(shape, *layouts):
        has_no_bullet = bullet == "buNone"
        if lead_in is not None and (level < lead_in or (level > lead_in if is_next else has_no_bullet)):
            lead_in = None
        is_next = ends_with_colon(text) and lead_in in (None, level)
        lead_in = level if is_next else lead_in
        yield Item(text, level + (lead_in is not None and not is_next))


def _all_text(shape: Element) -> str:
    return " ".join(labelled(text) for text, _, _ in _lines(shape))


def _text(paragraph: Element) -> str:
    level = int(next((each.get("lvl", 0) for each in paragraph.iterfind(qn("a:pPr"))), 0))
    defaults = paragraph.getparent().findall(f"a:lstStyle/a:lvl{level + 1}pPr/a:defRPr", NAMESPACES)

    def script(element: Element) -> int:
        style = element.find(qn("a:rPr"))
        baseline = 0 if style is None else float(style.get("baseline", "0").rstrip("%"))
        return (baseline > 0) - (baseline < 0)

    def piece(element: Element) -> str:
        strikes = [each.get("strike") for each in (*element.iterfind(qn("a:rPr")), *defaults)]
        if next(filter(None, strikes), "noStrike") != "noStrike":
            return ""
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
            if cell.get("vMerge") in ON and column < len(above):
                row.append(above[column])
            else:
                row.append(row[-1] if row and cell.get("hMerge") in ON else _all_text(cell))
            check_length(characters := characters + len(row[-1]))
        rows.append(row)
    style = table.find(qn("a:tblPr"))
    return Table(rows, style is not None and style.get("firstRow") in ON)
