"""Holds a reply's text while it could be a false claim. How it was cut into tokens changes nothing."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import pairwise

import regex

from agent.engines.protocols import Chat
from agent.personas.desk import Record
from agent.personas.dialogue.claims.acts import VERBS, claims_of, kind_of
from agent.personas.dialogue.claims.clauses import (
    CLAUSE_END,
    DENIES,
    NAMES_THE_CALLER,
    OFFERS,
    SENTENCE_END,
    SUPPOSES,
    TAKES_BACK,
    last,
)
from agent.personas.dialogue.claims.evidence import PLAIN, Evidence
from agent.personas.dialogue.claims.limits import within
from agent.personas.dialogue.claims.prices import PRICE, is_money
from agent.personas.persona import Persona
from agent.text.chat import ToolCall

CALL_WITHIN_CHARACTERS = 400  # a model may call the tool after its claim. Beyond this it is stopped
_NO_PRICE = {"en": "Sorry, I don't know that price.", "zh": "抱歉，这个价格我不清楚。"}


async def checked(
    pieces: AsyncGenerator[str | ToolCall], chat: Chat, persona: Persona, rows: Sequence[Record] = ()
) -> AsyncGenerator[str | ToolCall]:
    """The reply up to its first false claim. Then its calls, or a correction if it makes none."""
    check = _Check(chat, persona, rows) if any(map(kind_of, persona.tools)) else None
    if persona.sheet and persona.sheet.limits:
        pieces = within(persona.sheet.limits, pieces, chat)
    called = False
    async with aclosing(pieces):
        async for piece in pieces:
            if not check or isinstance(piece, ToolCall):
                called = True
                yield piece
                continue
            for token in check.read(piece):
                yield token
            if check.has_waited_enough:
                break
    if check:
        for token in check.read("", complete=True):
            yield token
        if check.correction and not called:
            yield check.correction


class _Check:
    def __init__(self, chat: Chat, persona: Persona, rows: Sequence[Record]) -> None:
        self.correction = ""
        self._language, self._evidence = chat.language, Evidence(chat, persona, rows)
        self._patterns = {
            kind: claims_of(kind, persona.tools) for kind in VERBS if kind not in self._evidence.done
        }
        self._patterns["price"] = PRICE
        self._text = ""
        self._token_ends: list[int] = []
        self._sent = self._safe = self._skip_price = 0

    @property
    def has_waited_enough(self) -> bool:
        return bool(self.correction) and len(self._text) > self._safe + CALL_WITHIN_CHARACTERS

    def read(self, token: str, *, complete: bool = False) -> list[str]:
        """The tokens that can now pass."""
        self._text += token
        self._token_ends.append(len(self._text))
        text = self._text.translate(PLAIN) + "\n" * complete
        while not self.correction and self._safe < len(self._text) and self._passes(text, complete):
            self._safe += 1
        end = self._safe
        # Tokens are counted, so a held one keeps its space. After a mark the space goes: it ends a chunk.
        if end < len(self._text) and not self.correction and regex.fullmatch(r"\w ", text[:end][-2:]):
            end -= 1
        cuts = sorted({self._sent, end, *(at for at in self._token_ends if self._sent < at < end)})
        if end <= self._sent:
            return []
        self._sent = end
        return [self._text[start:stop] for start, stop in pairwise(cuts)]

    def _passes(self, text: str, complete: bool) -> bool:
        """Whether it is certain that no false claim starts at the next character."""
        at = self._safe
        for kind, pattern in self._patterns.items():
            if kind == "price" and at < self._skip_price:
                continue
            if not (match := pattern.match(text, at, partial=not complete)):
                continue
            ends = CLAUSE_END if kind == "price" else SENTENCE_END
            if not (end := ends.search(text, at)):
                return False
            if not (match := pattern.match(text, at, end.end())):
                continue
            if not self._is_true(kind, match, text[: end.end()]):
                unfinished = last(SENTENCE_END, text[:at]).strip()
                gap = "… " if unfinished else " " * bool(regex.match(r"[!-~]", text[at - 1 : at]))
                words = _NO_PRICE[self._language] if kind == "price" else self._evidence.in_place_of_an_act()
                self.correction = gap + words
                return False
            if kind == "price":
                self._skip_price = match.end()  # "25" is not also a price of 5
        return True

    def _is_true(self, kind: str, match: regex.Match[str], text: str) -> bool:
        evidence, before = self._evidence, text[: match.start()]
        lead = last(CLAUSE_END, before)
        sentence = (last(SENTENCE_END, before) + text[match.start() :]).strip()
        end = CLAUSE_END.search(text, match.end() - 1)
        clause = text[match.start() : end.end() if end else None]
        if DENIES.search(lead) or evidence.quotes(sentence):
            return True
        if kind == "price":
            return not is_money(match, evidence.said, lead + clause) or evidence.has_price(match, sentence)
        if SUPPOSES.search(lead + match[0]) or TAKES_BACK.search(clause):
            return True
        if not (NAMES_THE_CALLER.search(match[0] if match["promise"] else clause) or evidence.awaits_an_act):
            return True
        return bool(OFFERS.search(sentence)) if match["promise"] else evidence.recalls(kind, sentence)
