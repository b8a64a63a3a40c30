"""Counts as Word does. A paragraph does not store its automatic number, only its list and level."""

import re

from agent.documents.formats.numbering import numeral
from agent.documents.formats.office import NAMESPACES, ON, Element, qn, value_of

LEVELS = 9
_KINDS = {
    **{"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一"),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), "一"),
}


class Numbers:
    def __init__(self, numbering: list[Element]) -> None:
        """`numbering` has the elements of numbering.xml: lists, and the definitions that they share."""
        definitions = {each.get(qn("w:abstractNumId")): each for each in numbering}
        by_style = {value_of(each, "w:styleLink"): each for each in numbering}
        self._lists: dict[str, tuple[Element, dict[int, Element], dict[int, int]]] = {}
        self._counts: dict[Element, dict[int, int]] = {}
        for each in numbering:
            if not (name := each.get(qn("w:numId"))):
                continue
            definition = definitions.get(value_of(each, "w:abstractNumId") or "", each)
            definition = by_style.get(value_of(definition, "w:numStyleLink") or "", definition)
            levels = [*definition.findall("w:lvl", NAMESPACES), *each.findall("*/w:lvl", NAMESPACES)]
            restarts = {
                _level(override): int(start)
                for override in each.findall("w:lvlOverride", NAMESPACES)
                if (start := value_of(override, "w:startOverride"))
            }
            self._lists[name] = definition, {_level(level): level for level in levels}, restarts

    def level_of_style(self, name: str, style: str | None) -> int | None:
        levels = self._lists[name][1] if style and name in self._lists else {}
        return next((level for level, form in levels.items() if value_of(form, "w:pStyle") == style), None)

    def next(self, name: str, level: int) -> str:
        """The number of the next paragraph in that list, such as "2.1" or "(b)". A bullet has none."""
        if name not in self._lists or level not in self._lists[name][1]:
            return ""
        definition, levels, restarts = self._lists[name]
        counts = self._counts.setdefault(definition, {})
        for outer in range(min(level, LEVELS) + 1):
            start = int(value_of(levels.get(outer), "w:start") or 0)
            counts[outer] = counts[outer] + (outer == level) if outer in counts else start
        counts[level] = restarts.pop(level, counts.get(level, 1))
        for inner in range(level + 1, LEVELS):
            if level < int(value_of(levels.get(inner), "w:lvlRestart") or LEVELS):
                counts.pop(inner, None)
        if value_of(levels[level], "w:numFmt") == "bullet":
            return ""

        def written(found: re.Match[str]) -> str:
            shown = int(found[1]) - 1
            kind = value_of(levels.get(shown), "w:numFmt") or ""
            is_legal = value_of(levels[level], "w:isLgl") in ON  # all in digits
            return (
                ""
                if kind == "none"
                else numeral(counts.get(shown, 1), "1" if is_legal else _KINDS.get(kind, "1"))
            )

        return re.sub(r"%([1-9])", written, (value_of(levels[level], "w:lvlText") or "")[:100])


def _level(element: Element) -> int:
    return int(element.get(qn("w:ilvl"), 0))
