"""Reads, from the user's own words, which tool they are asking for and with what values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.personas.slots import Mention, normalised
from agent.personas.tools import Parameter, Tool
from agent.text.chat import Message, ToolCall
from agent.text.words import LANGUAGES, has_chinese

_INQUIRY = re.compile(
    r"^\W*(?:(?:and|so|hi|hello|ok|okay)\W+)*(?:what(?! about)|how(?! about)|why|when|where|which|who"
    r"|is|are|was|does|did|do (?:you|i)|have you)\b(?!.*\b(?:i'd like|i want|i'll|can i|possible)\b)"
    r"|多少钱|什么|哪|怎么|有.*吗|了吗|有没有"
)
_GIVING_UP = re.compile(
    r"\b(?:never ?mind|forget (?:it|that)|no,? thanks|no,? thank you)\b|算了|不用了|不要了"
)
_CORRECTION = re.compile(
    r"\b(?:no|sorry|actually|i mean|make it|make that|instead|rather|wait|to)\b|不|改|换|还是"
)
_NEGATION = re.compile(
    r"(?:\b(?:no|not|without|don't|never|instead of|hold the)"
    r"(?: (?:want|need|like|to|a|an|any|the|my|for|at|by|on|add))* "
    r"|(?:不要|不加|不用|不是|不想|别|无|不)加?)$"
)
_GENERIC_QUESTION = {"en": "What {} would you like?", "zh": "请问{}是什么？"}


@dataclass(frozen=True)
class Request:
    tool: Tool
    values: dict[str, list[Any]]  # by parameter: the values that were said and not taken back

    @property
    def missing(self) -> Parameter | None:
        """What to ask for next. A tool that has parameters is not called with none."""
        unsaid = [parameter for parameter in self.tool.parameters if parameter.name not in self.values]
        return next((parameter for parameter in unsaid if parameter.required or not self.values), None)


def question_for(parameter: Parameter, language: str) -> str:
    return parameter.slot.ask.get(language) or _GENERIC_QUESTION[language].format(
        parameter.name.replace("_", " ")
    )


def read_request(messages: Sequence[Message], tools: Sequence[Tool]) -> Request | None:
    """The request that the last message makes or adds to. It can span turns, until a call completes it."""
    pending: Request | None = None
    latest: Request | None = None
    asked: Parameter | None = None
    last_call: ToolCall | None = None
    for message in messages:
        if message.call:
            pending, asked, last_call = None, None, message.call
        elif message.role == "assistant":
            missing = pending.missing if pending else None
            questions = [question_for(missing, language) for language in LANGUAGES] if missing else []
            asked = missing if any(question.startswith(message.text) for question in questions) else None
        elif message.role == "user" and not message.example:
            text = normalised(message.text)
            if giving_up := list(_GIVING_UP.finditer(text)):
                pending, text = None, text[giving_up[-1].end() :]
            latest = None if _INQUIRY.search(text) else _request_in(text, tools, pending, asked, last_call)
            pending = latest or pending
    return latest


def _request_in(
    text: str,
    tools: Sequence[Tool],
    pending: Request | None,
    asked: Parameter | None,
    last_call: ToolCall | None,
) -> Request | None:
    requests = {tool: Request(tool, _values(text, tool, asked)) for tool in tools}
    cued = sorted(
        (place, index) for index, tool in enumerate(tools) if (place := _cue_place(tool, text)) is not None
    )
    if pending and (values := requests[pending.tool].values):
        return Request(pending.tool, pending.values | values)
    if pending and cued and tools[cued[0][1]] is pending.tool:
        return pending
    if pending and cued and not tools[cued[0][1]].parameters:
        return None  # "cancel that" drops the unfinished request; it does not undo an earlier one
    if cued:
        # The first cue names the act: "cancel my table". Later ones only correct it: "book ... make it four".
        first = requests[tools[cued[0][1]]]
        takes_back = len(cued) > 1 and not tools[cued[-1][1]].parameters
        return None if takes_back else first
    return next((request for request in requests.values() if _needs_no_cue(request, text, last_call)), None)


def _needs_no_cue(request: Request, text: str, last_call: ToolCall | None) -> bool:
    if not request.values or request.missing:
        return False
    if not any(parameter.required for parameter in request.tool.parameters):
        return last_call is not None and _CORRECTION.match(text) is not None  # "No, four people."
    # "A large latte" says all that its tool needs, unless it only repeats what has just been done.
    done = last_call.arguments if last_call else {}
    return any(said != [done.get(name)] for name, said in request.values.items())


def _cue_place(tool: Tool, text: str) -> int | None:
    cues = "|".join(re.escape(cue) if has_chinese(cue) else rf"\b{re.escape(cue)}\b" for cue in tool.cues)
    place = found.start() if cues and (found := re.search(cues, text)) else None
    return None if place is None or _NEGATION.search(text[:place]) else place


def _values(text: str, tool: Tool, asked: Parameter | None) -> dict[str, list[Any]]:
    values = {}
    for parameter in tool.parameters:
        mentions = [m for m in parameter.slot.mentions(text) if not _NEGATION.search(text[: m.start])]
        meant = [m for m in mentions if m.sure or parameter is asked or _corrects(m, mentions, text)]
        if standing := _not_corrected(meant, text):
            values[parameter.name] = list(dict.fromkeys(mention.value for mention in standing))
    return values


def _corrects(mention: Mention, mentions: list[Mention], text: str) -> bool:
    """As the bare "four" does in "for two, no, four"."""
    before = [other for other in mentions if other.sure and other.end <= mention.start]
    between = text[before[-1].end : mention.start].strip(" ,.，。") if before else ""
    return _CORRECTION.fullmatch(between) is not None


def _not_corrected(mentions: list[Mention], text: str) -> list[Mention]:
    return [
        m for m in mentions if m is mentions[-1] or not _CORRECTION.search(text[m.end : mentions[-1].start])
    ]
