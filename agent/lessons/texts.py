"""A lesson's texts, with a run's figures filled in between braces."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, ValidateAs, ValidationInfo

from agent.errors import AgentError, Phrase
from agent.lessons.formulas import Formula, Values
from agent.text.fields import Text, encodable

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
            Piece(part) if isinstance(part, str) else _figure(part[0].value(values), part[1])
            for part in self.parts
        ]


def lines_that_hold(texts: Iterable[TextTemplate], values: Values) -> list[Line]:
    return [text.filled(values) for text in texts if text.holds(values)]


def shown(value: Any) -> str:
    if value is None:
        return MISSING
    if not isinstance(value, int | float):
        return value if isinstance(value, Phrase) else str(encodable(value))
    return f"{value:.2g}" if 0 < abs(value) < 1 else f"{value:,.1f}".removesuffix(".0")


def _figure(value: Any, unit: str) -> Piece:
    """An error's message is left whole, so that the page can translate it."""
    return Piece(shown(value) + unit if unit else shown(value), is_figure=True)


def _formula(source: str, info: ValidationInfo) -> Formula:
    """The validation's context holds the names that a formula may use."""
    try:
        return Formula(source, info.context or ())
    except AgentError as error:
        raise ValueError(error) from None


def _template(source: str, info: ValidationInfo) -> TextTemplate:
    if re.search("[{}]", _PLACEHOLDER.sub("", source)):
        raise ValueError(Phrase("has a brace without its partner"))
    parts: list[str | tuple[Formula, str]] = []
    start = 0
    for found in _PLACEHOLDER.finditer(source):
        unit = "\N{NO-BREAK SPACE}ms" if found[2] else ""
        parts += [source[start : found.start()], (_formula(found[1], info), unit)]
        start = found.end()
    return TextTemplate(tuple(filter(None, [*parts, source[start:]])))


FormulaField = Annotated[Formula, ValidateAs(Text, str), AfterValidator(_formula)]
ConditionField = Annotated[Formula | None, ValidateAs(Text, str), AfterValidator(_formula)]
TemplateField = Annotated[TextTemplate, ValidateAs(Text, str), AfterValidator(_template)]
