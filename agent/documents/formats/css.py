"""What a page's own styles hide or strike out. Style sheets in other files cannot be seen."""

import re
from collections.abc import Iterator
from contextlib import suppress

import cssselect2
import tinycss2
from lxml import etree

Style = dict[str, str]

_SHORTHANDS = {"text-decoration-line": "text-decoration", "list-style-type": "list-style"}
_PROPERTIES = {"display", "visibility", *_SHORTHANDS.values()}


def is_hidden(style: Style) -> bool:
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


def is_struck(style: Style) -> bool:
    return "line-through" in style.get("text-decoration", "")


def styles(page: etree._Element) -> dict[etree._Element, Style]:
    found: dict[etree._Element, Style] = {}
    matcher = cssselect2.Matcher()
    rules = list(_rules(page))
    # What a script or another rule can show is a fold, a tab or a slide, and a reader would open it.
    showing = [selectors for selectors, style in rules if style.get("display", "none") != "none"]
    shown = set(re.findall(r"[\w-]+", " ".join([*showing, *page.xpath("//script/text() | //@onclick")])))
    for selectors, style in rules:
        for selector in selectors.split(","):
            if is_hidden(style) and shown.intersection(re.findall(r"[.#]([\w-]+)", selector)):
                continue
            with suppress(cssselect2.SelectorError, RecursionError):  # browsers skip a bad selector too
                for compiled in cssselect2.compile_selector_list(selector):
                    matcher.add_selector(compiled, style)
    for element in cssselect2.ElementWrapper.from_html_root(page).iter_subtree() if rules else ():
        for _, _, pseudo_element, style in matcher.match(element):  # the weakest rule comes first
            if not pseudo_element:
                found.setdefault(element.etree_element, {}).update(style)
    for element in page.iterfind(".//*[@style]"):
        found.setdefault(element, {}).update(_style(element.get("style")))
    return found


def _rules(page: etree._Element) -> Iterator[tuple[str, Style]]:
    """Without those that are only for print or for some screens."""
    for sheet in page.xpath(
        "//style[not(@media) or @media='all' or @media='screen'][not(ancestor::noscript)]"
    ):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True):
            if rule.type == "qualified-rule" and (style := _style(rule.content)):
                yield tinycss2.serialize(rule.prelude), style


def _style(source: str | list[object]) -> Style:
    return {
        name: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_blocks_contents(source, skip_comments=True)
        if each.type == "declaration"
        and (name := _SHORTHANDS.get(each.lower_name, each.lower_name)) in _PROPERTIES
    }
