"""A value that a user said, and the form of their words in which it is looked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agent.text.numbers import with_digits
from agent.text.words import HAN, has_chinese

_SPELLED = re.compile(
    r"(?:\b(?:(?:(?:it's|it is|that's) )?(?:spel(?:led|t)|written)|that's|that is"
    r"|it's) )?(?<![\w'])((?:(?:double )?[a-z][ .,-]{1,2}){2,}(?:double )?[a-z])(?![\w'])"
)


@dataclass(frozen=True)
class Mention:
    value: Any
    start: int  # in the normalised text. The span has every word that gave the value, and no other
    end: int
    sure: bool = True  # otherwise it counts only where a value for this slot is expected

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def normalised(text: str) -> str:
    """Lower case, with numbers as digits, and with "K E R R" as "spelled kerr"."""
    text = _SPELLED.sub(_joined, text.casefold().replace("’", "'").replace("：", ":"))
    text = re.sub(f"(?<=[{HAN}]), ?", "，", text)  # Whisper writes either comma
    text = re.sub(r"(?<=\w)-(?=[a-z])", " ", text)
    text = re.sub(
        r"\b(one|two|three|four|five|six|seven|eight|nine|ten|twelve|thirty|noon)ish\b", r"\1 ish", text
    )
    text = with_digits(re.sub(r"(?<![a-z])([ap])(?:\. ?| )m\b\.?", r"\1m", text))
    return re.sub(r"(?<=\d) (?:oh?|0) (?=\d\b)", ":0", text)  # seven oh five


def _joined(said: re.Match[str]) -> str:
    letters = re.sub(r"[^a-z]", "", re.sub(r"double (.)", r"\1\1", said[1]))
    is_a_time = re.fullmatch("[ap]m[ai]", letters) and re.search(r"[\de] ?$", said.string[: said.start()])
    return said[0] if is_a_time else f"spelled {letters}"  # not in "at 8 p.m. I think"


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds whole words and phrases in normalised text, the longest first."""
    return _any_of(tuple(phrases))


@lru_cache(maxsize=4096)
def _any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    each = sorted((normalised(phrase.strip()) for phrase in phrases), key=len, reverse=True)
    bounded = (
        re.escape(p) if has_chinese(p) else rf"(?<![a-z'\d]){re.escape(p)}(?![a-z'\d])" for p in each if p
    )
    return re.compile("|".join(bounded) or "(?!)")
