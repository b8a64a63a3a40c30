"""Decides what the agent does with the last message of a dialogue: call tools, ask, or state a fact.

It keeps no state between replies. Each reply reads the messages since the last act again. So the same words
always get the same reply, and a kept draft is the reply that the user would have got.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from agent.personas.desk import Record, Write
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.answering import ALLERGY, answer_to, without_asides
from agent.personas.dialogue.choosing import plan_for
from agent.personas.dialogue.continuing import LEFT_IT, Meaning, continued
from agent.personas.dialogue.looking_up import lookup, with_open_text
from agent.personas.dialogue.phrasing import FOLLOWS_UP, GIVES_UP
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.scene import Scene
from agent.personas.facts import Fact
from agent.personas.persona import Persona
from agent.personas.slots import Name
from agent.personas.slots.mention import normalised
from agent.personas.tools import Tool
from agent.text.chat import Message, ToolCall
from agent.text.words import has_words, join

MOST_MESSAGES = 16  # that are read again, so that a long conversation costs no more
Remarks = Sequence[Mapping[str, str]]


@dataclass(frozen=True)
class Decision:
    text: str = ""  # with calls, it is said before their results
    calls: Sequence[ToolCall] = ()


def decide(
    messages: Sequence[Message],
    reader: ActReader,
    rows: Sequence[Record] = (),
    language: str = "en",
    writes: Sequence[Write] = (),
) -> Decision | None:
    """None leaves the reply to the model. `rows` are the user's own, and end with the one written last."""
    for compute in reader.sheet.computed:
        if text := compute(messages, language):
            return Decision(text)
    acting = {tool.name for tool in reader.acting}
    start = 0
    last_calls: list[ToolCall] = []
    for index, (message, result) in enumerate(pairwise(messages)):
        if message.call and message.call.name in acting and not result.failed:
            last_calls = [*(last_calls if index == start + 2 else ()), message.call]
            start = index
    dialogue = _Dialogue(Scene(reader, rows, writes, last_calls, bool(last_calls)), language)
    decision = None
    for message in messages[start:][-MOST_MESSAGES:]:
        if message.role == "assistant" and not message.call:
            dialogue.asked = bool(decision and decision.text.startswith(message.text))
        elif message.role == "user" and not message.example:
            decision = dialogue.hear(message.text)
    return decision


class _Dialogue:
    def __init__(self, scene: Scene, language: str) -> None:
        self.asked = False  # the user heard the open plan's question
        self._reader, self._scene, self._language = scene.reader, scene, language
        self._open: Plan | None = None
        self._last: Meaning = None

    def hear(self, said: str) -> Decision | None:
        meaning, remarks = self._as_meant(said)
        meaning = self._with_lookup(meaning, said)
        self._last = meaning
        is_by_the_way = meaning.courtesy if isinstance(meaning, Fact) else bool(remarks)
        in_focus = isinstance(meaning, Plan) or (is_by_the_way and self._scene.in_focus)
        self.asked, self._scene = False, replace(self._scene, in_focus=in_focus)
        if isinstance(meaning, Plan):
            return self._carry_out(_with_name(meaning, said).doubted(ALLERGY in remarks), self._said(remarks))
        # A question for a value stays open. An offer stands for one turn only.
        if meaning is LEFT_IT or (self._open and self._open.is_complete):
            self._open = None
        answers = [meaning.answer, *remarks] if meaning else remarks or [self._reader.sheet.unknown]
        return Decision(self._said(answers)) if any(answers) else None

    def _with_lookup(self, meaning: Meaning, said: str) -> Meaning:
        """Gives a read its values, and any plan its free text. Both need the words as they were written."""
        last = self._last if isinstance(self._last, Plan) and self._last.tool.read_only else None
        if not isinstance(meaning, Plan):
            return meaning or (None if self._open else lookup(said, None, last))
        if meaning.tool.read_only and not (self._open and self._open.tool is meaning.tool):
            return lookup(said, meaning.tool, last)
        return with_open_text(meaning, said, self._open)

    def _as_meant(self, said: str) -> tuple[Meaning, Remarks]:
        """As it is written, unless it is understood better by its sound."""
        written, remarks = self._as_written(said)
        spelling = self._reader.homophones.respelled(said)
        if spelling.text == said or (isinstance(written, Plan) and written.is_ready):
            return written, remarks
        heard, heard_remarks = self._as_written(spelling.text)
        # Sound alone makes no request out of small talk: 没事 is 美式 only in 来两杯没事.
        is_a_request = self._reader.has_values(normalised(said))
        if not isinstance(heard, Plan) or (
            not is_a_request and (heard.unknown or (heard.values and isinstance(written, Fact)))
        ):
            return written, remarks
        if isinstance(written, Plan) and _lacks(heard) >= _lacks(written):
            return written, remarks
        return heard.doubted(not (spelling.sure and is_a_request)), heard_remarks

    def _as_written(self, said: str) -> tuple[Meaning, Remarks]:
        heard = self._reader.sound_alikes.corrected(normalised(Name.introduced(said)))
        text, remarks = without_asides(heard, self._reader)
        return self._meaning(text) if has_words(text) else None, remarks

    def _meaning(self, text: str) -> Meaning:
        meaning = self._by_itself(text)
        if self._open:
            return continued(self._open, text, meaning, self.asked, self._scene)
        was_declined = isinstance(self._last, Fact) and self._last.declines
        return (
            self._last
            if was_declined and not isinstance(meaning, Fact) and FOLLOWS_UP.search(text)
            else meaning
        )

    def _by_itself(self, text: str) -> Meaning:
        if begun := self._reader.gives_up(text):  # "a table for two at 8, no, never mind"
            tool = (
                self._reader.read(GIVES_UP.sub("", begun)).target if self._reader.has_values(begun) else None
            )
            if isinstance(tool, Tool) and tool.creates and not re.search("[^，。]算了", begun):
                return LEFT_IT
        act = self._reader.read(text)
        if not isinstance(
            found := plan_for(text, act, self._scene) or answer_to(text, act, self._reader), Tool
        ):
            return found
        # With no row to change or cancel, the tool can only say so.
        has_no_row = found.cues.about and not found.creates and not self._scene.of(found)
        if found.read_only or (has_no_row and act.firm):
            return Plan((Step(found, {}),), is_harmless=True)
        return LEFT_IT if act.firm else None

    def _carry_out(self, plan: Plan, remarks: str) -> Decision:
        lacks_a_value = plan.tool.read_only and plan.steps[0].missing
        if lacks_a_value or not plan.is_harmless:
            self._open = plan
        elif self._open and self._open.is_harmless:
            self._open = None
        if lacks_a_value or not (plan.is_ready or plan.is_harmless):
            return Decision(join([remarks, plan.question(self._language)], self._language))
        return Decision(
            remarks, plan.calls(max((row.number for row in self._scene.of(plan.tool)), default=None))
        )

    def _said(self, answers: Remarks) -> str:
        lines = (Persona.in_language(answer, self._language) for answer in answers if answer)
        return join(dict.fromkeys(lines), self._language)


def _lacks(plan: Plan) -> tuple[int, int]:
    """Less is better: first more values, then fewer clauses with unknown words."""
    return -sum(len(step.values) for step in plan.steps), len(plan.unknown)


def _with_name(plan: Plan, said: str) -> Plan:
    """Only capitals tell a name from other words, so this looks at the words as they were written."""
    for name in (p.name for p in plan.tool.parameters if isinstance(p.slot, Name)):
        if name in plan.values:
            return plan.doubted(not Name.looks_like_one(plan.values[name], said))
        for guess in Name.guesses(said):
            if (
                unknown := tuple(words for words in plan.unknown if guess.lower() not in words)
            ) != plan.unknown:
                return replace(plan.with_values({name: guess}), unknown=unknown)
    return plan
