"""What the agent would do for a request, and what it must ask first."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from agent.personas.desk import Record
from agent.personas.simulated import written
from agent.personas.slots import RowOf, YesNo
from agent.personas.slots.slot import NONE
from agent.personas.tools import Parameter, Tool
from agent.text.chat import ToolCall
from agent.text.words import join

_WHICH_VALUE = {"en": "What {} would you like?", "zh": "请问{}是什么？"}
_WHETHER = {"en": "Would you like {}: yes or no?", "zh": "请问要{}吗？"}
_MUST_BE = {"en": "Sorry, the {name} must be {wanted}. ", "zh": "抱歉，只能是{wanted}。"}
_WHAT_TO_CHANGE = {"en": "What would you like to change?", "zh": "您想怎么改？"}
_WHICH_ROW = {"en": "Which do you mean: {}?", "zh": "您指的是哪一个：{}？"}
_GO_AHEAD = {"en": "Shall I {name}, {{}}?", "zh": "要办理 {name}：{{}}吗？"}
_NAMED_VALUE = {"en": "“{value}” as the {name}", "zh": "{name} 是“{value}”"}
_SECOND_ROW = {
    "en": "That would be a second {}, and the first would stay.",
    "zh": "这会另加一项，原来的不变。",
}
_NOT_UNDERSTOOD = {"en": "Sorry, I did not understand “{}”.", "zh": "抱歉，“{}”我没有听懂。"}
_AND, _OR = {"en": " and ", "zh": "和"}, {"en": ", or ", "zh": "，还是"}
_LONGEST_QUOTATION = 60


@dataclass(frozen=True)
class Step:
    """One call."""

    tool: Tool
    values: dict[str, Any]
    row: Record | None = None  # that it changes or cancels
    unclear: Parameter | None = None  # spoken of without one clear value: "change the time", "at 7 or 8"

    @property
    def missing(self) -> Parameter | None:
        """The parameter to ask about next: one with a value that the tool would refuse, or with none."""
        given = self.values
        unfit = (p for p in self.tool.spoken_parameters if p.name in given and not p.slot.fits(given[p.name]))
        wanted = (
            p for p in self.tool.parameters if (p.required or p is self.unclear) and p.name not in given
        )
        return next(unfit, None) or next(wanted, None)

    @property
    def arguments(self) -> dict[str, Any]:
        given = (p for p in self.tool.spoken_parameters if p.name in self.values)
        return {p.name: p.slot.accepted(self.values[p.name]) for p in given}

    def with_values(self, values: dict[str, Any]) -> "Step":
        return replace(self, values=self.values | values)

    def call(self, latest: int | None) -> ToolCall:
        """A call that names no row is about the `latest`."""
        which = [p.name for p in self.tool.parameters if isinstance(p.slot, RowOf)]
        row = {name: f"#{self.row.number}" for name in which if self.row and self.row.number != latest}
        return ToolCall(self.tool.name, self.arguments | row)

    def question(self, language: str) -> str | None:
        if not (missing := self.missing):
            return _WHAT_TO_CHANGE[language] if self.tool.amends and not self.values else None
        name, reason = missing.name.replace("_", " "), ""
        try:
            if missing.name in self.values:
                missing.slot.accepted(self.values[missing.name])
        except ValueError as wanted:
            reason = _MUST_BE[language].format(name=name, wanted=wanted.args[language == "zh"])
        wording = _WHETHER if isinstance(missing.slot, YesNo) else _WHICH_VALUE
        own = missing.slot.ask.get(language) or (language == "zh" and missing.slot.chinese_question())
        return reason + (own or wording[language].format(name))

    def described(self, language: str) -> str:
        details = (self.row.details if self.row else {}) | self.arguments
        details = {name: value for name, value in details.items() if value != NONE}
        if about := self.tool.cues.about:
            return about.describe(details, language)
        named = [
            _NAMED_VALUE[language].format(name=name.replace("_", " "), value=written(value))
            for name, value in details.items()
        ]
        return "with " + " and ".join(named) if named and language == "en" else "，".join(named)


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    rest: str = ""  # the request, with the words that gave the steps blanked
    unknown: tuple[str, ...] = ()  # the words that nothing accounts for
    sure: bool = True
    choices: tuple[Record, ...] = ()  # the user has still to say which of these rows is meant
    text: str = ""  # the request, to be read again when they have
    adds_a_second_row: bool = False
    is_harmless: bool = False  # it only reads, so it needs no question

    @property
    def tool(self) -> Tool:
        return self.steps[0].tool

    @property
    def values(self) -> dict[str, Any]:
        return self.steps[0].values

    @property
    def open_step(self) -> Step:
        """The one that an answer adds to."""
        return next((step for step in self.steps if step.question("en")), self.steps[-1])

    @property
    def is_complete(self) -> bool:
        return not self.choices and not any(step.question("en") for step in self.steps)

    @property
    def is_ready(self) -> bool:
        """The one rule: it runs unasked only if every word was accounted for and nothing else is in doubt."""
        return self.is_complete and self.sure and not self.unknown

    def doubted(self, doubt: object) -> "Plan":
        return replace(self, sure=False) if doubt else self

    def with_values(self, values: dict[str, Any]) -> "Plan":
        return replace(self, steps=(self.steps[0].with_values(values), *self.steps[1:]))

    def calls(self, latest: int | None) -> list[ToolCall]:
        return [step.call(latest if len(self.steps) == 1 else None) for step in self.steps]

    def question(self, language: str) -> str:
        unknown = [_NOT_UNDERSTOOD[language].format(words[:_LONGEST_QUOTATION]) for words in self.unknown[:2]]
        return join([*unknown, self._question(language)], language)

    def _question(self, language: str) -> str:
        if self.choices:
            rows = (Step(self.tool, {}, row).described(language) for row in self.choices)
            return _WHICH_ROW[language].format(_OR[language].join(rows))
        if asked := self.open_step.question(language):
            return asked
        about = self.tool.cues.about
        lines = (
            [_SECOND_ROW[language].format(about.kind)]
            if self.adds_a_second_row and about and not self.tool.quantity
            else []
        )
        for tool, steps in groupby(self.steps, lambda step: step.tool):
            described = _AND[language].join(step.described(language) for step in steps)
            ask = tool.cues.ask.get(language, "")
            if "{}" not in ask and (described or not ask):  # its own question would not read the values back
                ask = _GO_AHEAD[language].format(name=tool.name.replace("_", " "))
            lines.append(ask.replace("{}", described).replace(", ?", "?").replace("：吗", " 吗"))
        return join(lines, language)
