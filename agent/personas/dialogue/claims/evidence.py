"""What a chat shows to be true: what tools did, the rows that stand, and the known prices."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import regex

from agent.engines.protocols import Chat
from agent.personas.desk import Record
from agent.personas.dialogue.claims.acts import VERBS, kind_of
from agent.personas.dialogue.claims.clauses import RECALLS, pattern
from agent.personas.dialogue.claims.prices import PRICE, price_in
from agent.personas.persona import Persona
from agent.personas.slots import Day, Menu
from agent.personas.slots.mention import normalised
from agent.personas.tools import Tool
from agent.text.chat import STILL_RUNNING
from agent.text.words import join, word_ends

PLAIN = str.maketrans("’*_", "'  ")  # of the same length, so that offsets hold
_NOT_DONE = {"en": "Sorry, nothing was done.", "zh": "抱歉，什么都还没有办理。"}
_NOTHING_ELSE = {"en": "Nothing else was done.", "zh": "其他的都没有办理。"}
_NOT_YET = {"en": "That is not done yet.", "zh": "这件事还没有办完。"}
_SHORT_ANSWER_WORDS = 5
_ABOUT_AN_ACT = pattern(
    rf"\b(?:(?:{'|'.join(verbs for verbs, _, _ in VERBS.values())})e?|make|another|more|instead|like|want"
    r"|yes|please|go ahead)\b|[订改换要再来加]|取消|删除"
)
_REQUESTS = pattern(
    r"^(?!\W*(?:did|is|was|what|when|have you|do i|thank))(?!.*(?:了[吗没]|什么|谢谢)).*"
    rf"(?:{_ABOUT_AN_ACT.pattern})"
)
_GENERAL_QUESTION = pattern(
    r"(?!.*(?:\b(?:i|me|my|it|that|about)\b|我|好了))"
    r"(?:\W*(?:wh\w+|how|is|are|was|were|do|does|did|have|has)(?:n't)?\b|.*(?:什么|哪|怎么))"
)


class Evidence:
    """What the chat shows to be true."""

    def __init__(self, chat: Chat, persona: Persona, rows: Sequence[Record]) -> None:
        self._language, self._tools = chat.language, persona.tools
        tools = {tool.name: tool for tool in persona.tools}
        turn = max((at for at, message in enumerate(chat.messages) if message.role == "user"), default=0)
        self.said = chat.messages[turn].text if chat.messages else ""
        facts = persona.sheet.facts if persona.sheet else ()
        self._quotable = [answer for fact in facts for answer in fact.answer.values()]
        self._priced = [m.text for m in chat.messages if m.example or m.role in ("system", "tool")]
        self._priced += [*self._quotable, *(tool.description for tool in persona.tools)]
        self._earlier: dict[str, list[str]] = {kind: [] for kind in VERBS}
        self.done: set[str] = set()  # the kinds of act that this turn may claim
        self._results: list[str] = []
        self._running = False
        for at, (message, result) in enumerate(pairwise(chat.messages)):
            if not (message.call and (tool := tools.get(message.call.name))):
                continue
            running = result.text == STILL_RUNNING
            self._running |= running
            if at >= turn:
                self._quotable.append(result.text)
            if regex.search(r"(?i)price|cost|total|价", f"{tool.name} {result.text}") and not result.failed:
                self._priced += [f"costs {number}" for number in regex.findall(r"\d[\d.,]*", result.text)]
            # A tool about rows that wrote none has done nothing: "You have no booking to cancel."
            if result.failed or running or (tool.cues.about and result.row is None):
                continue
            kinds = self._kinds(tool, f"{message.call.arguments}" if result.text else None)
            if at >= turn:
                self.done |= kinds
                self._results.append(result.text)
            else:  # only a standing row shows that a booking still holds
                for kind in kinds - ({"make"} if tool.cues.about else set()):
                    self._earlier[kind].append(f"{result.text} {message.call.arguments}")
        abouts = {tool.cues.about.kind: tool.cues.about for tool in persona.tools if tool.cues.about}
        for row in rows:
            described = abouts[row.kind].describe(row.details, chat.language) if row.kind in abouts else ""
            for kind in ("make", "any"):
                self._earlier[kind].append(f"{described} {row.details}")

    def _kinds(self, tool: Tool, arguments: str | None) -> set[str]:
        """The claims that a call makes true. `arguments` is None if it gave no result, so it read nothing."""
        match kind := kind_of(tool):
            case None:
                return {"any"} if arguments is None else set()
            case "cancel":
                return {"any", "cancel"}
            case "change":
                return {"any", "make", "change"}
        # A tool that is not known by its name could have done whatever has no tool of its own.
        without_tool = {"change", "cancel"} - set(map(kind_of, self._tools))
        if not regex.search(VERBS["cancel"][0], f"{tool.description} {arguments}".lower()):
            without_tool -= {"cancel"}
        return {"any", "make"} | (without_tool if kind == "other" else set())

    @cached_property
    def _prices(self) -> set[tuple[float, str]]:
        return {price_in(match) for text in self._priced for match in PRICE.finditer(text + "\n")}

    def has_price(self, match: regex.Match[str], sentence: str) -> bool:
        """Or the price of as many as were spoken of."""
        amount, currency = price_in(match)
        others = normalised(f"{self.said} {sentence.replace(match[0], '')}")
        counts = {1, *map(int, regex.findall(r"\b\d\d?\b|\d(?=杯)", others))}
        return any(
            amount == round(count * known, 2) and (sign == currency or not (sign and currency))
            for known, sign in self._prices
            for count in counts
        )

    @cached_property
    def awaits_an_act(self) -> bool:
        """Whether a bare "Done" or "I moved it" would answer the caller's own request."""
        if _GENERAL_QUESTION.match(self.said):
            return False
        is_short = len(word_ends(self.said)) <= _SHORT_ANSWER_WORDS
        return is_short or bool(self._values(self.said) or _ABOUT_AN_ACT.search(self.said))

    def quotes(self, sentence: str) -> bool:
        return any(sentence.strip() in text.translate(PLAIN) for text in self._quotable)

    def recalls(self, kind: str, sentence: str) -> bool:
        """Whether it repeats what is on record, and is not the answer to a new request."""
        known = self._values(" ; ".join(self._earlier[kind]))
        if not self._earlier[kind] or not self._values(sentence) <= known:
            return False
        return bool(RECALLS.search(sentence)) or not (
            _REQUESTS.match(self.said) or self._values(self.said) - known
        )

    def _values(self, text: str) -> set[object]:
        text = normalised(text)
        slots = [p.slot for tool in self._tools for p in tool.parameters if isinstance(p.slot, Menu | Day)]
        numbers = set(regex.findall(r"\d+", text)) - {"00", "1"}  # "one" is often no number
        return {*numbers, *(mention.value for slot in slots for mention in slot.mentions(text))}

    def in_place_of_an_act(self) -> str:
        language = self._language
        if self._running:
            return _NOT_YET[language]
        return join([*self._results, _NOTHING_ELSE[language]], language) if self.done else _NOT_DONE[language]
