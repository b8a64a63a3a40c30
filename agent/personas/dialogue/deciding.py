"""Decides what the agent does with the last message of a dialogue: call tools, ask, or state a fact.

It keeps no state between replies. Each reply reads the messages since the last call again. So the same words
always get the same reply, and a kept draft is the reply that the user would have got.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agent.personas.desk import Record
from agent.personas.dialogue import phrasing
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.requests import CANNOT_OFFER, SAY_AGAIN, Request
from agent.personas.dialogue.rows import Rows
from agent.personas.dialogue.sentence import LEFT_IT, Outcome, Sentence
from agent.personas.facts import Fact
from agent.personas.persona import Persona
from agent.personas.slots.mention import normalised
from agent.personas.tools import Tool
from agent.text.chat import Message, ToolCall
from agent.text.words import join

MOST_MESSAGES = 24  # that are read again, so that a long conversation costs no more
MOST_SENTENCES = 5  # a longer message is read as a whole
_SENTENCE = re.compile(
    r".+?(?:[?？!！。]+|\.(?= \D)|,(?= and (?:what|where|when|how|do you|is there))|$)", re.DOTALL
)


@dataclass(frozen=True)
class Decision:
    text: str = ""  # with calls, it is said before their results
    calls: Sequence[ToolCall] = ()
    request: Request | None = None


def decide(
    messages: Sequence[Message], reader: ActReader, rows: Sequence[Record] = (), language: str = "en"
) -> Decision | None:
    """None leaves the reply to the model. `rows` are the user's own, and end with the one written last."""
    for compute in reader.sheet.computed:
        if text := compute(messages, language):
            return Decision(text)
    start, just_written = 0, 0
    writing = {tool.name for tool in reader.tools if tool.parameters}
    for index, (message, result) in enumerate(pairwise(messages)):
        if message.call and not result.failed:
            if message.call.name in writing:
                just_written = just_written + 1 if index == start + 2 else 1
            start = index
    dialogue, decision = _Dialogue(reader, Rows(reader.tools, rows, just_written), language), None
    for message in messages[start:][-MOST_MESSAGES:]:
        if message.role == "assistant" and not message.call:
            dialogue.asked = bool(decision and decision.text.startswith(message.text))
        elif message.role == "user" and not message.example:
            decision = dialogue.hear(message.text)
    return decision


class _Dialogue:
    def __init__(self, reader: ActReader, rows: Rows, language: str) -> None:
        self.asked = False  # the user heard the open request's question
        self._reader, self._rows, self._language = reader, rows, language
        self._open: Request | None = None
        self._last: Outcome = None

    def hear(self, said: str) -> Decision | None:
        text, asides = self._without_asides(normalised(said))
        sentence = Sentence(text, said, self._reader, self._rows)
        outcome = sentence.continuing(self._open, self.asked) if self._open else sentence.by_itself()
        declined = any(fact.declines and fact.answer is self._last for fact in self._reader.sheet.facts)
        if declined and not isinstance(outcome, Mapping) and phrasing.FOLLOWS_UP.search(text):
            outcome = self._last
        self.asked, self._last = False, outcome
        if isinstance(outcome, Request):
            return self._decision(outcome, asides)
        # A question for a value stays open. An offer stands for one turn only.
        if outcome is LEFT_IT or (self._open and not (self._open.missing or self._open.undecided)):
            self._open = None
        unknown = self._reader.sheet.unknown
        if outcome is None and self._open and unknown and not phrasing.QUESTION.search(text):
            return self._decision(replace(self._open, not_understood=()), asides)
        answer = outcome or unknown
        return Decision(join([self._in_language(answer), *asides], self._language)) if answer else None

    def _decision(self, request: Request, asides: list[str]) -> Decision:
        self._open = request
        remarks = [
            CANNOT_OFFER[self._language].format(words) for words in request.not_understood[:2]
        ] + asides
        remarks += [SAY_AGAIN[self._language].format(request.left_over)] if request.left_over else []
        if question := request.question(self._language):
            return Decision(join([*remarks, question], self._language), request=request)
        latest = max((row.number for row in self._rows.of(request.tool)), default=None)
        return Decision(join(remarks, self._language), request.calls(latest), request)

    def _without_asides(self, text: str) -> tuple[str, list[str]]:
        """In "A latte, please. Where can I park?" the question is answered beside the request."""
        sentences = _SENTENCE.findall(text)
        acts = [self._reader.read(each) for each in sentences] if 1 < len(sentences) <= MOST_SENTENCES else []
        if not any(isinstance(act.target, Tool) and act.sure for act in acts):
            return text, []
        kept, asides = [], []
        for sentence, act in zip(sentences, acts, strict=True):
            asks = act.firm and phrasing.QUESTION.search(sentence) and not self._reader.has_values(sentence)
            if asks and not isinstance(act.target, Tool):
                asides.append(
                    act.target.answer if isinstance(act.target, Fact) else self._reader.sheet.unknown
                )
            else:
                kept.append(sentence)
        return "".join(kept), [self._in_language(answer) for answer in asides if answer]

    def _in_language(self, answer: Mapping[str, str]) -> str:
        return Persona.in_language(answer, self._language)
