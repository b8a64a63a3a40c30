"""What one message means. The examples suggest an act, and the values and rows can overrule them."""

import re
from collections.abc import Mapping
from dataclasses import replace

from agent.personas.dialogue import phrasing
from agent.personas.dialogue.acts import WORD, Act, ActReader
from agent.personas.dialogue.changing import change_request
from agent.personas.dialogue.creating import new_request
from agent.personas.dialogue.doubts import with_doubts
from agent.personas.dialogue.requests import CANNOT_OFFER, Request, quantity_of
from agent.personas.dialogue.rows import Rows
from agent.personas.dialogue.said import combined
from agent.personas.facts import Fact
from agent.personas.slots import ListOf, Name, YesNo
from agent.personas.slots.mention import normalised
from agent.personas.slots.menu import NONE
from agent.personas.tools import Parameter, Tool

LEFT_IT = {"en": "All right, I have done nothing.", "zh": "好的，没有做任何改动。"}
MOST_CLAUSES = 4  # that are read one by one, from the end
_NAMES_ITSELF = re.compile(
    r"\b(?:for|[Ii]'m|I am|[Ii]t's) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)|^([A-Z][a-z]+) here\b"
)
_AND_THEN = re.compile(r",? and (?:then )?(?=[a-z])|，(?:然后|再|另外)")
Outcome = Request | Mapping[str, str] | None  # a request, an answer by language, or neither


class Sentence:
    def __init__(self, text: str, as_said: str, reader: ActReader, rows: Rows) -> None:
        self._text, self._as_said, self._reader, self._rows = text, as_said, reader, rows
        self._act = reader.read(text)
        self._is_question = bool(phrasing.QUESTION.search(text))

    def by_itself(self) -> Outcome:
        if (rest := self._after_giving_up()) and self._starts_something(self._text[: -len(rest) or None]):
            return self._instead(rest)
        if both := self._two_acts():
            return both
        act = self._weighed(self._act)
        if not isinstance(tool := act.target, Tool):
            return tool.answer if tool else self._last_clause()
        if not tool.parameters and not self._is_question and (change := self._last_clause()):
            return change  # "don't cancel it, just move it to 7"
        request = self._create(tool, act) if tool.creates else self._about_rows(tool, act)
        return LEFT_IT if isinstance(request, Request) and self._is_forbidden(request) else request

    def continuing(self, request: Request, asked: bool) -> Outcome:
        """What it means while `request` is open. `asked`: the user has heard that request's question."""
        text, act, tool = self._text, self._act, request.tool
        parameter = request.missing if asked else None
        # To "Would you like primer?", "No, thanks" is an answer, and the request goes on.
        is_answer = (
            parameter and isinstance(parameter.slot, YesNo | ListOf) and phrasing.WANTS_NONE.search(text)
        )
        if not is_answer and (rest := self._after_giving_up()):
            return self._instead(rest)
        if request.undecided:
            return self._rows.decided(request, text) or self._unless_courtesy()
        offered = asked and not request.missing and not request.sure
        declines = offered and phrasing.DECLINES.search(text)
        agrees = offered and not declines and bool(phrasing.AGREES.search(text))
        other_tool = (
            act.target if isinstance(act.target, Tool) and act.target is not tool and act.sure else None
        )
        if other_tool and not agrees and not other_tool.spoken_parameters:
            withdraws = (
                tool.creates and (other_tool.cues.about or other_tool.cues.verbs) and not self._rows.exist
            )
            return LEFT_IT if withdraws else self.by_itself()
        if tool.creates:
            added = self._creation(tool, parameter)
        else:
            added = change_request(text, tool, next(iter(request.rows), None), [], parameter)
        asks_a_fact = isinstance(act.target, Fact) and act.firm and self._is_question
        if added.values and not asks_a_fact and not (other_tool and not tool.creates):
            sure = request.sure or agrees or (act.target is tool and act.sure) or not request.values
            return replace(
                request,
                values=combined(request.values, added.values, text, tool),
                sure=sure and added.sure,
                more_items=added.more_items or request.more_items,
                not_understood=added.not_understood,
            )
        if agrees:
            return replace(request, sure=True, not_understood=())
        if declines and not other_tool:
            return LEFT_IT
        return (
            replace(request, topic=added.topic)
            if added.topic and not request.values
            else self._unless_courtesy()
        )

    def _unless_courtesy(self) -> Outcome:
        """A faint likeness to "thanks" does not close the subject, so the open question is asked again."""
        faint = isinstance(self._act.target, Fact) and self._act.target.courtesy and not self._act.firm
        return None if faint else self.by_itself()

    def _after_giving_up(self) -> str | None:
        """From the last "never mind" on."""
        places = list(phrasing.GIVES_UP.finditer(self._text))
        return self._text[places[-1].start() :] if places else None

    def _starts_something(self, text: str) -> bool:
        """The text asks for something new, and does not name a row that stands."""
        if any(
            self._rows.named(text, tool, self._rows.of(tool), any_value=True)[0]
            for tool in self._reader.tools
        ):
            return False
        return (
            bool(text.strip()) and isinstance(tool := self._reader.read(text).target, Tool) and tool.creates
        )

    def _two_acts(self) -> Request | None:
        """As in "cancel the tea and add a mocha"."""
        first, _, second = _AND_THEN.sub("\0", self._text, count=1).partition("\0")
        if not (second and self._rows.exist):
            return None
        parts = self._part(first), self._part(second)
        tools = [part._act.target for part in parts if part._act.sure and isinstance(part._act.target, Tool)]
        if len({tool for tool in tools if tool.cues.about}) < 2 or re.search(r"\binstead\b", second):
            return None
        one, other = (part.by_itself() for part in parts)
        if not (isinstance(one, Request) and isinstance(other, Request)):
            return None
        ready = other.sure and not other.question("en")
        return replace(one, then=other) if ready else replace(one, left_over=second.strip(" .。"))

    def _instead(self, giving_up: str) -> Outcome:
        rest = phrasing.GIVES_UP.sub("", giving_up)
        return (self._reader.has_values(rest) and self._part(rest).by_itself()) or LEFT_IT

    def _part(self, text: str) -> "Sentence":
        return Sentence(text, self._as_said, self._reader, self._rows)

    def _last_clause(self) -> Outcome:
        """A request may follow some small talk."""
        *earlier, last = phrasing.clauses(self._text) or [""]
        if (
            earlier
            and self._reader.sheet.strict
            and not re.search(r"\d|\b(?:if|when|in|which|who)\b|如果", "".join(earlier))
        ):
            ending = self._part(last.strip())
            return ending.by_itself() if ending._act.firm else None
        part = self._part(last) if earlier and self._reader.has_values(last) else None
        asks = (
            part and part._act.firm and isinstance(tool := part._act.target, Tool) and tool.spoken_parameters
        )
        return part.by_itself() if part and asks else None

    def _weighed(self, act: Act) -> Act:
        text, target, rows = self._text, act.target, self._rows
        creations = [self._creation(tool) for tool in self._reader.tools if tool.creates]
        begun = next((request for request in creations if request.values), None)
        whole = next((request for request in creations if request.is_whole), None)
        changer = next((tool for tool in self._reader.tools if tool.amends), None)
        if isinstance(target, Tool) and not target.creates and target.cues.about and not rows.exist:
            # There is nothing to change, so "make it for four at one" books.
            return (
                Act(begun.tool, sure=bool(whole or target.amends))
                if begun and (not act.firm or (whole and target.amends))
                else act
            )
        if changer and rows.exist and target is not changer and not (whole and phrasing.ANOTHER.search(text)):
            latest = next(reversed(rows.of(changer)), None)
            moves = (
                (p.slot.moved(text, latest.details.get(p.name)) for p in changer.parameters) if latest else ()
            )
            if any(moves) and not (self._is_question and act.firm):
                return Act(changer, sure=not act.firm)
        amends = changer and rows.just_written and not act.firm and rows.request(text, changer).values
        if changer and amends and not changer.cues.examples and phrasing.AMENDS.search(text):
            return Act(changer, sure=True)  # verbs alone do not show that "no, four people" is a change
        if isinstance(target, Tool) or act.firm or self._is_question:
            return act
        if whole:
            return Act(whole.tool, sure=not rows.exist and self._is_plain(whole))
        return Act(changer) if changer and amends and changer.cues.examples else act

    def _about_rows(self, tool: Tool, act: Act) -> Outcome:
        request = self._rows.request(self._text, tool)
        if not tool.cues.about and not tool.cues.verbs:  # it only reads, so a doubt does no harm
            return replace(request, sure=not act.hinted)
        sure = act.sure
        if request.tool.amends:
            request = with_doubts(request, self._text, self._reader)
            if not sure and request.values and request.rows and all(map(request.repeats, request.rows)):
                return None  # nothing would change, so the sentence was about something else
        elif tool.cues.about:  # it cancels at once only if a clause asks for that with no "not" in it
            plain = [each for each in phrasing.clauses(self._text) if not phrasing.NEGATIVE.search(each)]
            sure = sure and any(self._reader.read(each).target is tool for each in plain[-MOST_CLAUSES:])
        if tool.cues.about and not self._rows.exist:  # the tool will say that there is nothing to change
            return replace(request, sure=True) if act.firm else None
        return replace(request, sure=request.sure and sure)

    def _create(self, tool: Tool, act: Act) -> Outcome:
        request, rows = self._creation(tool), self._rows
        additional = phrasing.ANOTHER.search(self._text)
        if (changer := rows.changer(tool)) and tool.cues.about and request.values and not additional:
            # "The latte should be large" names a row, and "at 9 pm" is too little for a second booking.
            named, _ = rows.named(self._text, tool, rows.of(tool), any_value=False)
            change = rows.request(self._text, changer)
            refers = (
                named and re.search(r"\b(?:the|my)\b|把|那", self._text) and not request.repeats(named[0])
            )
            if change.values and (refers or (rows.just_written and not request.is_whole)):
                return replace(change, sure=False)
        if rows.exist and request.not_understood and not request.values and not quantity_of(tool):
            return {
                language: text.format(request.not_understood[0]) for language, text in CANNOT_OFFER.items()
            }
        repeats = not additional and rows.just_written and any(map(request.repeats, rows.of(tool)[-1:]))
        repeats = repeats or (
            rows.just_written and not tool.cues.examples and not act.firm
        )  # only a noun was said
        refuses = phrasing.FORBIDS.search(self._text.partition(",")[0]) and not quantity_of(tool)
        # With no rows yet, the examples' doubt between ordering and changing does not matter.
        likely = act.firm or bool(act.score and quantity_of(tool) and len(request.values) > 1)
        sure = act.sure or (not rows.exist and likely and not act.hinted)
        return replace(request, sure=request.sure and sure and not (repeats or refuses or self._is_question))

    def _creation(self, tool: Tool, asked: Parameter | None = None) -> Request:
        request = new_request(self._text, tool, self._reader, asked, self._rows.of(tool))
        name = next((p.name for p in tool.parameters if isinstance(p.slot, Name)), "")
        # Only its capital letter shows that the last word of "a table for Patel" is a name.
        for found in _NAMES_ITSELF.finditer(self._as_said) if name and name not in request.values else ():
            words = found[1] or found[2]
            if not any(map(self._reader.is_known, self._reader.pattern(normalised(words)).split())):
                return replace(request, values=request.values | {name: [words]})
        return request

    def _is_plain(self, request: Request) -> bool:
        """Like "a large latte, please", which needs no verb."""
        odd = [
            word for word in WORD.findall(self._reader.pattern(self._text)) if not self._reader.is_known(word)
        ]
        return not odd or (len(request.values) > 1 and not self._reader.sheet.other)

    def _is_forbidden(self, request: Request) -> bool:
        """As in "please don't move it to 9"."""
        with_values = [each for each in phrasing.clauses(self._text) if self._reader.has_values(each)]
        sets = request.values and [NONE] not in request.values.values()
        return bool(sets and with_values and all(phrasing.FORBIDS.search(each) for each in with_values))
