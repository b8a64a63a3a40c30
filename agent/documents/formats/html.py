"""A web page's content, without its menus and scripts."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import TypeAlias

import webencodings
from lxml import etree

from agent.documents.formats import css
from agent.documents.formats.blocks import Block, Code, Heading, Item, Paragraph, Table
from agent.documents.formats.characters import bracketed, subscript, superscript
from agent.documents.formats.limits import check_length, check_tags
from agent.documents.formats.numbering import labelled, numeral
from agent.documents.formats.text import decode
from agent.errors import AgentError
from agent.text.words import has_words

Element: TypeAlias = etree._Element

LONGEST_SPAN = 100  # of a merged cell, in rows or columns
_CHARSET = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p"),
    *("pre", "section", "summary", "table", "tbody", "td", "th", "thead", "tr", "ul", *_HEADINGS),
}
_UNREAD_TAGS = {
    *("annotation", "annotation-xml", "button", "dialog", "head", "iframe", "menu", "nav", "noscript"),
    *("rp", "rt", "select", "svg", "template", "textarea", "title"),
}
_NUMBER = "data-shown-number"
_STRUCK_TAGS = {"del", "s", "strike"}
_NUMERALS = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
_UNREAD_ROLES = {"banner", "contentinfo", "dialog", "doc-noteref", "menu", "menubar", "navigation", "search"}
# A name is a class or an id.
_UNREAD_NAMES = {
    *("breadcrumb", "breadcrumbs", "cookie-banner", "headerlink", "menu", "mw-editsection", "nav", "navbar"),
    *("navbox", "navigation", "skip-link", "sr-only", "toc", "visually-hidden"),
}
_BOXES = {
    "admonition",
    "alert",
    "aside",
    "blockquote",
    "callout",
    "card",
    "details",
    "figure",
}  # tags or names
_AROUND_CONTENT = {"aside", "footer", "header", "sidebar"}  # tags or names, unread only outside the content


def read(data: bytes) -> Iterator[Block]:
    page = parsed(_decoded(data))
    title = page.findtext("head/title") or ""
    mains = page.xpath("(//main | //*[@role='main'])[not(@hidden)]")
    content = mains[0] if len(mains) == 1 else page
    _clear_surroundings(content, is_content=content is not page)
    if not content.xpath("boolean(.//h1[not(ancestor::table)])"):
        yield Heading(title, 0)
    yield from blocks(content)


def _decoded(data: bytes) -> str:
    """Unicode is tried first, as a page that was saved again often still declares its earlier charset."""
    declared = _CHARSET.search(data[:10_000])
    encoding = webencodings.lookup(declared[1].decode()) if declared else None
    if encoding and not encoding.name.startswith("utf") and not data.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8")
        with suppress(UnicodeDecodeError):  # browsers read GBK as GB18030, which extends it
            return data.decode("gb18030" if encoding.name == "gbk" else encoding.codec_info.name)
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    return decode(data)


def parsed(source: str) -> Element:
    """The page as it is shown: without what is hidden or struck out, and with the numbers of its lists."""
    check_tags(source.count("<"))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(source.encode(), parser)
    if page is None:
        raise AgentError("it has no words.")
    if parser.error_log.filter_from_fatals() or page.xpath("boolean(" + "/*" * 200 + ")"):
        raise AgentError("its tags are nested too deeply.")
    try:
        styles = css.styles(page)
    except RecursionError:
        raise AgentError("its tags are nested too deeply.") from None
    etree.strip_elements(page, "script", "style", with_tail=False)
    check_length(sum(len(text.strip()) for text in page.itertext()))
    for element in page.findall("*//*"):
        style = styles.get(element, {})
        is_hidden = element.get("hidden") not in (None, "until-found") or css.is_hidden(style)
        if is_hidden and next(element.iterdescendants("h1", "main"), None) is None:  # or a script shows it
            element.clear(keep_tail=True)
            element.set("hidden", "")
        elif element.tag in _STRUCK_TAGS or css.is_struck(style):
            element.text = None
            del element[:]  # an item keeps its number, and a cell its place
    for each in page.iter("ol"):
        _number(each, styles.get(each, {}).get("list-style", ""))
    return page


def _number(ordered: Element, style: str) -> None:
    """Leaves each item's number in an attribute."""
    kind = next((_NUMERALS[word] for word in style.split() if word in _NUMERALS), ordered.get("type", "1"))
    items, step = ordered.xpath("li[not(@hidden)]"), 1 if ordered.get("reversed") is None else -1
    number = _integer(ordered, "start", 1 if step > 0 else len(items))
    for item in items:
        number = _integer(item, "value", number)
        item.set(_NUMBER, f"{numeral(number, kind)}. ")
        number += step


def _integer(element: Element, name: str, default: int) -> int:
    digits = re.match(r"\s*-?[0-9]{1,9}", element.get(name, ""))
    return int(digits[0]) if digits else default


def _clear_surroundings(element: Element, *, is_content: bool) -> None:
    for child in element:
        names = _names(child)
        is_unread = (
            child.get("role") in _UNREAD_ROLES
            or (names & _UNREAD_NAMES and child.tag not in ("section", *_HEADINGS))
            or (not is_content and {child.tag, *names} & _AROUND_CONTENT)
            or (child.get("aria-hidden") == "true" and child.tag != "div")  # a div may be a closed fold
            or _is_links(child)
        )
        if is_unread and child.tag != "body" and child.find(".//h1") is None:
            child.clear(keep_tail=True)
        else:
            _clear_surroundings(child, is_content=is_content or child.tag in ("article", "section"))


def _is_links(element: Element) -> bool:
    """Whether it is a menu that is not marked as one: several links within the site, and no other words."""
    if element.tag not in ("ul", "ol", "div", "p", "td") or len(element) < 3:
        return False
    if any(has_words(child.tail or "") or child.tag not in ("a", "li", "br") for child in element):
        return False
    links = element.xpath(".//a[@href and not(contains(@href, '//'))]")
    return len(links) >= 3 and not has_words("".join(element.xpath(".//text()[not(ancestor::a)]")))


def blocks(element: Element, depth: int = -1) -> Iterator[Block]:
    """`depth` is that of the list item around it."""
    is_item, text = element.tag in ("li", "dt", "dd"), element.text or ""
    number = element.get(_NUMBER, "")
    if is_item:
        depth += 2 if element.tag == "dd" else 1
    for child in (*element, None):
        if child is not None and (child.tag in _UNREAD_TAGS or not _has_blocks(child)):
            text += _text(child) + (child.tail or "")
            continue
        if child is not None and is_item and child.tag == "p" and not text.strip():
            text = _text(child) + (child.tail or "")
            continue
        if text.strip():
            lines = re.sub(r"\s+", " ", text).replace("\0", "\n")
            yield Item(number + lines.lstrip(), depth) if is_item else Paragraph(lines)
            number = ""
        if child is not None:
            for block in _block(child, depth):
                if number and isinstance(block, Heading | Paragraph):  # the item's first words
                    yield replace(block, text=number + block.text.lstrip())
                    number = ""
                else:
                    yield block
            text = child.tail or ""


def _has_blocks(element: Element) -> bool:
    return any(inner.tag in _BLOCKS for inner in element.iter())


def _block(element: Element, depth: int) -> Iterator[Block]:
    if element.tag in _HEADINGS:
        if not _labels_code(element):
            yield Heading(_line(element).strip("¶#§ "), _HEADINGS[element.tag])
    elif element.tag == "pre":
        yield Code(_text(element).replace("\0", "\n"))
    elif element.tag == "table" and not element.xpath("boolean(.//table | self::*[not(.//th)]//h1)"):
        yield from (Paragraph(_line(caption)) for caption in element.findall("caption"))
        yield from _table(element, depth)
    elif {element.tag, *_names(element)} & _BOXES:
        yield from _boxed(list(blocks(element, depth)))
    else:
        yield from blocks(element, depth)


def _boxed(inside: list[Block]) -> Iterator[Block]:
    """A box's headings are below all those around it, and end with the box."""
    below = len(_HEADINGS) + 1
    for block in inside:
        yield Heading(block.text, block.level + below) if isinstance(block, Heading) else block
    if any(isinstance(block, Heading) for block in inside):
        yield Heading("", below)


def _labels_code(heading: Element) -> bool:
    """Such as BASH or OUTPUT, alone with the code in their wrapper."""
    code = heading.getnext()
    is_pair = heading.getprevious() is None and code is not None and code.getnext() is None
    return is_pair and code.tag == "pre" and heading.getparent().tag == "div" and _line(heading).isupper()


def _names(element: Element) -> set[str]:
    return {*element.get("class", "").lower().split(), element.get("id", "").lower()}


def _line(element: Element) -> str:
    return " ".join(_text(element).replace("\0", " ").split())


def _text(element: Element) -> str:
    """A line break is a null character here, since the source's own line ends are only spaces."""
    if element.tag in _UNREAD_TAGS:
        return ""
    if element.tag == "br":
        return "\0"
    parts = [_text(child) + (child.tail or "") for child in element]
    text = (element.text or "") + "".join(parts)
    match element.tag, [part.strip() for part in parts]:
        case "sup", _:
            return "" if element.xpath("a[starts-with(@href, '#')]") else superscript(text)  # a note's mark
        case "sub", _:
            return subscript(text)
        case "msup", [base, power]:
            return base + superscript(power)
        case "msub", [base, index]:
            return base + subscript(index)
        case "msubsup", [base, index, power]:
            return base + subscript(index) + superscript(power)
        case "mfrac", [above, below]:
            return f"{bracketed(above)}/{bracketed(below)}"
        case "msqrt", inside:
            return "√" + bracketed("".join(inside))
        case "mroot", [inside, degree]:
            return f"{superscript(degree)}√{bracketed(inside)}"
    return (
        f" {labelled(element.get(_NUMBER, '')) * has_words(text)}{text} " if element.tag in _BLOCKS else text
    )


def _table(table: Element, depth: int) -> Iterator[Block]:
    lines = [(row, cells) for row in table.iter("tr") if (cells := row.xpath("td | th"))]
    if len(lines) < 2 and table.find(".//p") is not None:  # it only lays out the page
        yield from (block for _, cells in lines for cell in cells for block in blocks(cell, depth))
        return
    grid: list[dict[int, str]] = [{} for _ in lines]
    characters = 0
    for number, (_, cells) in enumerate(lines):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            text, width, height = _line(cell), _span(cell, "colspan"), _span(cell, "rowspan")
            check_length(characters := characters + (len(text) + 1) * width * height)
            for row in grid[number : number + height]:
                row.update(dict.fromkeys(range(column, column + width), text))
    heads = takewhile(lambda line: line[0].getparent().tag == "thead" or all(map(_is_head, line[1])), lines)
    yield Table([[row[column] for column in sorted(row)] for row in grid], len(list(heads)))


def _span(cell: Element, name: str) -> int:
    return min(max(_integer(cell, name, 1), 1), LONGEST_SPAN)


def _is_head(cell: Element) -> bool:
    return cell.tag == "th" or not cell.xpath(
        ".//text()[normalize-space()][not(ancestor::b or ancestor::strong)]"
    )
