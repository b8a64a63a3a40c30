"""A request for a tool, with the values said so far, and what must still be asked before it is called."""

from dataclasses import dataclass
from typing import Any

from agent.personas.desk import Record
from agent.personas.dialogue.said import Values
from agent.personas.slots import Quantity, RowOf, YesNo
from agent.personas.slots.menu import NONE
from agent.personas.tools import Parameter, Tool
from agent.text.chat import ToolCall

SAY_AGAIN = {"en": "Afterwards, please ask again for “{}”.", "zh": "“{}”请稍后再说一遍。"}
CANNOT_OFFER = {"en": "Sorry, I cannot offer “{}”.", "zh": "抱歉，无法提供“{}”。"}
_WHICH_VALUE = {"en": "What {} would you like?", "zh": "请问{}是什么？"}
_WHETHER = {"en": "Would you like {}: yes or no?", "zh": "请问要{}吗？"}
_WHAT_TO_CHANGE = {"en": "What would you like to change?", "zh": "您想怎么改？"}
_GO_AHEAD = {"en": "Shall I go ahead?", "zh": "要现在办理吗？"}
_WHICH_ROW = {"en": "Which do you mean: {}?", "zh": "您指的是哪一个：{}？"}
_THIS_ROW = {
    "en": "Sorry, I cannot find that. Do you mean this one: {}?",
    "zh": "抱歉，没有找到。您指的是{}吗？",
}
_MUST_BE = {"en": "Sorry, the {name} must be {wanted}. ", "zh": "抱歉，只能是{wanted}。"}
_AND, _OR = {"en": " and ", "zh": "和"}, {"en": ", or ", "zh": "，还是"}


@dataclass(frozen=True)
class Request:
    tool: Tool
    values: Values
    sure: bool = True
    topic: Parameter | None = None  # named without a clear value: "change the time", "at 7 or 8"
    more_items: tuple[Values, ...] = ()  # each gets a call of its own
    rows: tuple[Record, ...] = ()  # that it changes or cancels
    undecided: str = ""  # its words, while the user has still to choose one of `rows`
    not_understood: tuple[str, ...] = ()
    then: "Request | None" = None  # another call that goes with it
    left_over: str = ""  # words that ask for something else, which needs a turn of its own

    @property
    def is_whole(self) -> bool:
        return all(parameter.name in self.values for parameter in self.tool.parameters if parameter.required)

    def repeats(self, row: Record) -> bool:
        return not self.missing and self._arguments(self.values).items() <= row.details.items()

    @property
    def missing(self) -> Parameter | None:
        """The parameter to ask about next: one with a value that its tool would refuse, or with none."""
        parameters = self.tool.spoken_parameters
        wanted = (p for p in parameters if (p.required or p is self.topic) and p.name not in self.values)
        return next((p for p in parameters if self._fault(p)), None) or next(wanted, None)

    def question(self, language: str) -> str | None:
        """What must be answered before the tool is called."""
        if self.undecided and len(self.rows) == 1:
            return _THIS_ROW[language].format(*self._described(language, changed=False))
        if self.undecided:
            return _WHICH_ROW[language].format(_OR[language].join(self._described(language, changed=False)))
        if missing := self.missing:
            name, fault = missing.name.replace("_", " "), self._fault(missing)
            wording = _WHETHER if isinstance(missing.slot, YesNo) else _WHICH_VALUE
            reason = _MUST_BE[language].format(name=name, wanted=fault[language == "zh"]) if fault else ""
            return reason + (missing.slot.ask.get(language) or wording[language].format(name))
        ask = self.tool.cues.ask.get(language)
        if self.tool.amends and not self.values:
            return ask if ask and "{}" not in ask else _WHAT_TO_CHANGE[language]
        if self.sure:
            return None
        described = _AND[language].join(self._described(language, changed=True))
        return ask.replace("{}", described) if ask and (described or "{}" not in ask) else _GO_AHEAD[language]

    def calls(self, latest: int | None) -> list[ToolCall]:
        """`latest` is the number of the row that a call is about if it names none."""
        items = [self._arguments(values) for values in (self.values, *self.more_items)]
        which = next((p.name for p in self.tool.parameters if isinstance(p.slot, RowOf)), None)
        if which and self.rows and [row.number for row in self.rows] != [None if self.then else latest]:
            items = [items[0] | {which: f"#{row.number}"} for row in self.rows]
        return [ToolCall(self.tool.name, arguments) for arguments in items] + (
            self.then.calls(None) if self.then else []
        )

    def _arguments(self, values: Values) -> dict[str, Any]:
        given = (p for p in self.tool.spoken_parameters if p.name in values)
        return {p.name: p.slot.checked(values[p.name][-1]) for p in given}

    def _fault(self, parameter: Parameter) -> tuple[str, ...] | None:
        try:
            for values in (self.values, *self.more_items):
                if parameter.name in values:
                    parameter.slot.checked(values[parameter.name][-1])
        except ValueError as wanted:
            return wanted.args
        return None

    def _described(self, language: str, *, changed: bool) -> list[str]:
        if not (about := self.tool.cues.about):
            return []
        if self.tool.creates:
            rows = [self._arguments(values) for values in (self.values, *self.more_items)]
        else:
            rows = [row.details | (self._arguments(self.values) if changed else {}) for row in self.rows]
        return [
            about.describe({name: value for name, value in row.items() if value != NONE}, language)
            for row in rows
        ]


def quantity_of(tool: Tool) -> Parameter | None:
    return next((parameter for parameter in tool.parameters if isinstance(parameter.slot, Quantity)), None)


def item_of(tool: Tool) -> Parameter:
    """What a quantity counts: the first parameter, such as the drink."""
    return tool.spoken_parameters[0]
