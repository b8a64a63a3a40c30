"""Finds which tool the user's words ask for. If that is unclear, the agent asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from agent.personas.intents import phrasing
from agent.personas.intents.said import Values, combined, says_nothing_else, values_in
from agent.personas.list_of import ListOf
from agent.personas.slots import normalised
from agent.personas.tools import Parameter, Tool
from agent.personas.yes_no import YesNo
from agent.text.chat import Message
from agent.text.words import LANGUAGES

_WHICH_VALUE = {"en": "What {} would you like?", "zh": "请问{}是什么？"}
_WHETHER = {"en": "Would you like {}: yes or no?", "zh": "请问要{}吗？"}
_GO_AHEAD = {"en": "Shall I go ahead?", "zh": "要现在办理吗？"}


@dataclass(frozen=True)
class Request:
    tool: Tool
    values: Values
    sure: bool = True
    topic: Parameter | None = None  # named without a value, as in "change the time"

    @property
    def missing(self) -> Parameter | None:
        wanted = (p for p in self.tool.parameters if p.required or (p is self.topic and not self.values))
        return next((parameter for parameter in wanted if parameter.name not in self.values), None)

    def question(self, language: str) -> str | None:
        """What must be answered before the tool is called."""
        if missing := self.missing:
            wording = _WHETHER if isinstance(missing.slot, YesNo) else _WHICH_VALUE
            return missing.slot.ask.get(language) or wording[language].format(missing.name.replace("_", " "))
        if self.sure and (self.values or not self.tool.parameters):
            return None
        return self.tool.cues.ask.get(language) or _GO_AHEAD[language]


def read_request(messages: Sequence[Message], tools: Sequence[Tool]) -> Request | None:
    """The request that the last message makes or adds to. It can span turns, until a call completes it."""
    reader, start = _Reader(tools), 0
    for index, (message, result) in enumerate(pairwise(messages)):
        if message.call and not result.failed:
            start = index
            reader.done = reader.done | message.call.arguments if message.call.arguments else {}
    latest = None
    for message in messages[start:] if tools else ():
        if message.role == "assistant" and not message.call:
            reader.hear_agent(message.text)
        elif message.role == "user" and not message.example:
            latest = reader.hear_user(normalised(message.text))
    return latest


class _Reader:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.done: dict[str, Any] = {}  # the arguments of what has been done, and not undone
        self._tools = tools
        self._pending: Request | None = None
        self._asked = False  # the agent's last line was the pending request's question

    @property
    def _asked_parameter(self) -> Parameter | None:
        return self._pending.missing if self._pending and self._asked else None

    def hear_agent(self, text: str) -> None:
        questions = (self._pending.question(language) for language in LANGUAGES) if self._pending else ()
        self._asked = any(question and question.startswith(text) for question in questions)

    def hear_user(self, text: str) -> Request | None:
        asked = self._asked_parameter
        # To "Would you like primer?", "No, thanks" is an answer, and the request goes on.
        declines = asked and isinstance(asked.slot, YesNo | ListOf) and phrasing.WANTS_NONE.search(text)
        if not declines and (giving_up := list(phrasing.GIVES_UP.finditer(text))):
            self._pending, text = None, text[giving_up[-1].end() :]
        request = None if phrasing.ASKS_ABOUT.search(text) else self._request_in(text)
        if request or (self._pending and not self._pending.missing):  # an offer lasts only one turn
            self._pending = request
        self._asked = False
        return request

    def _request_in(self, text: str) -> Request | None:
        pending, asked = self._pending, self._asked_parameter
        said = {tool: Request(tool, values_in(text, tool, asked)) for tool in self._tools}
        nouns = {tool: phrasing.places_of(tool.cues.nouns, text) for tool in self._tools}
        rest = phrasing.blanked(text, [place for places in nouns.values() for place in places])
        verbs = [(place, tool) for tool in self._tools for place in phrasing.places_of(tool.cues.verbs, rest)]
        cued = [tool for _, tool in sorted(verbs, key=lambda verb: verb[0])]

        # "... no, cancel that" drops what is being asked for. It does not undo an earlier request.
        if cued and not cued[-1].parameters and (said[cued[0]].values or (pending and pending.values)):
            return None
        if pending and (added := self._added_to(pending, said[pending.tool].values, text)):
            return added
        if cued:  # the first verb chooses the tool, and later ones only correct: "book ... make it four"
            return self._asked_for(said[cued[0]], text)
        if self.done and phrasing.AMENDS.search(text):
            return next(
                (request for request in said.values() if request.tool.amends and request.values), None
            )
        hinted = (self._hinted(request, bool(nouns[tool]), text) for tool, request in said.items())
        return next(filter(None, hinted), None)

    def _added_to(self, pending: Request, values: Values, text: str) -> Request | None:
        agrees = self._asked and not pending.missing and phrasing.AGREES.search(text) and not pending.sure
        if agrees or (values and (pending.missing or pending.sure)):
            values = combined(pending.values, values, text, pending.tool)
            return Request(pending.tool, values, sure=pending.sure or bool(agrees))
        return None

    @staticmethod
    def _asked_for(request: Request, text: str) -> Request:
        tool = request.tool
        if tool.amends:
            return replace(
                request, topic=next((p for p in tool.parameters if phrasing.places_of([p.name], text)), None)
            )
        doubt = phrasing.ASKS_WHETHER.search(text) or (not tool.parameters and phrasing.SUPPOSES.search(text))
        return replace(request, sure=not doubt)

    def _hinted(self, request: Request, by_noun: bool, text: str) -> Request | None:
        """A request with no verb, like "A table for two" or "A large latte"."""
        whole = request.values and not request.missing and not request.tool.amends
        only_repeats = all(said == [self.done.get(name)] for name, said in request.values.items())
        inquires = phrasing.ASKS_WHETHER.search(text)
        if (
            not (by_noun or (whole and not inquires))
            or (self.done and only_repeats)
            or not request.tool.parameters
        ):
            return None
        plain = by_noun or len(request.values) > 1 or says_nothing_else(text, request.tool)
        return replace(request, sure=plain and not inquires and not self.done)
