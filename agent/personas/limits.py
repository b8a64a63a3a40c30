"""What a persona must not answer, whichever model speaks for it.

A limit is checked twice. The question is turned down if it has words of the right kinds. Since no list has
every wording, the model's reply is checked too (see `dialogue/claims/limits.py`).
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from agent.text.chat import Message
from agent.text.words import HAN, comparable, has_chinese

_EDGE = "(?!(?<=[a-z])[a-z])"  # not between two letters. Unlike \b, it parts "200mg" and "吃aspirin"


@dataclass(frozen=True, eq=False)
class Limit:
    """A rule such as "amount medicine !food" names the kinds of words that a text has, or lacks."""

    answer: Mapping[str, str]  # by language
    kinds: Mapping[str, str]  # patterns, with ", " between. <name> in a pattern stands for another kind
    asked: Sequence[str] = ()  # rules for questions that get the answer at once
    said: Sequence[str] = ()  # a kind that no reply may have, then any rule that the recent talk must fit
    delicate: Sequence[str] = ()  # rules for talk in which a reply is checked whole before any is spoken

    def compile(self) -> None:
        """Otherwise a turn would wait for each pattern that it is the first to need, up to 0.3 s in all."""
        for rule in (*self.asked, *self.said, *self.delicate):
            for kind in rule.split():
                _pattern(self, kind.lstrip("!"))

    def is_asked(self, question: str) -> bool:
        return any(self._fits(rule, question) for rule in self.asked)

    def is_delicate(self, talk: str) -> bool:
        return any(self._fits(rule, talk) for rule in self.delicate)

    def forbidden(self, talk: str) -> list[regex.Pattern[str]]:
        rules = (rule.partition(" ") for rule in self.said)
        return [_pattern(self, kind) for kind, _, rule in rules if self._fits(rule, talk)]

    def _fits(self, rule: str, text: str) -> bool:
        return all(
            bool(_pattern(self, kind.lstrip("!")).search(text)) != kind.startswith("!")
            for kind in rule.split()
        )


@cache
def _pattern(limit: Limit, kind: str) -> regex.Pattern[str]:
    def source(kind: str) -> str:
        phrases = re.split(r",\s+", limit.kinds[kind].strip())
        words = "|".join(phrase for phrase in phrases if not has_chinese(phrase)) or "(?!)"
        either = "|".join([f"{_EDGE}(?:{words}){_EDGE}", *filter(has_chinese, phrases)])
        return re.sub(r"<(\w+)>", lambda other: source(other[1]), f"(?:{either})")

    return regex.compile(source(kind).replace(" ", r"(?:[ *]+)"), regex.IGNORECASE)  # * for bold


def plain(text: str) -> str:
    """Without case and punctuation. A draft is kept when only those differ, so they must not matter."""
    return re.sub(rf" (?=[{HAN}])|(?<=[{HAN}]) ", "", " ".join(comparable(text)))


def said_by_user(messages: Sequence[Message]) -> list[str]:
    return [message.text for message in messages if message.role == "user" and not message.example]
