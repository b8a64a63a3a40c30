"""A lesson's texts, with a run's figures filled in between braces."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from agent.errors import AgentError
from agent.lessons.formulas import Formula, Values
from agent.text.fields import Fields

MISSING = "–"
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}( ms\b)?")


@dataclass(frozen=True)
class Piece:
    text: str
    is_figure: bool = False


Line = list[Piece]


@dataclass(frozen=True)
class TextTemplate:
    parts: tuple[str | tuple[Formula, str], ...]  # a formula comes with its unit
    condition: Formula | None = None

    def holds(self, values: Values) -> bool:
        return self.condition is None or bool(self.condition.value(values))

    def filled(self, values: Values) -> Line:
        return [
            Piece(part) if isinstance(part, str) else Piece(shown(part[0].value(values)) + part[1], True)
            for part in self.parts
        ]


def lines_that_hold(passages: Iterable[TextTemplate], values: Values) -> list[Line]:
    return [passage.filled(values) for passage in passages if passage.holds(values)]


def shown(value: Any) -> str:
    if value is None:
        return MISSING
    if not isinstance(value, int | float):
        return str(value).encode(errors="replace").decode()  # an escape can make half a surrogate pair
    return f"{value:.2g}" if 0 < abs(value) < 1 else f"{value:,.1f}".removesuffix(".0")


def read_passage(
    item: Fields, known: Collection[str], text: str = "say", condition: str = "if"
) -> TextTemplate:
    source, start = item.text(text), 0
    if re.search("[{}]", _PLACEHOLDER.sub("", source)):
        raise item.error(text, "has a brace without its partner")
    parts: list[str | tuple[Formula, str]] = []
    for found in _PLACEHOLDER.finditer(source):
        formula = read_formula(item, text, known, found[1])
        parts += [source[start : found.start()], (formula, "\N{NO-BREAK SPACE}ms" if found[2] else "")]
        start = found.end()
    parts.append(source[start:])
    holds = read_formula(item, condition, known) if condition in item else None
    return TextTemplate(tuple(filter(None, parts)), holds)


def read_formula(item: Fields, name: str, known: Collection[str], source: str | None = None) -> Formula:
    source = item.text(name) if source is None else source
    try:
        return Formula(source, known)
    except AgentError as error:
        raise item.error(name, str(error)) from None
