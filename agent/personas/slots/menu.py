"""An argument that is one of a few named things."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any

from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import NONE, Slot
from agent.text.words import has_chinese

# A recogniser misspells long words ("capuccino"). Short ones that differ by a letter are other words.
_MISSPELT_LETTERS, _MISSPELT_LIKENESS = 7, 0.85


@dataclass(frozen=True, eq=False)
class Menu(Slot):
    """`items` maps each value to other ways of saying it.

    A value does not count when a word of `not_before` follows it: "medium roast" is not a size.
    """

    items: Mapping[str, Sequence[str]]
    not_before: Sequence[str] = ()

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": [*self.items, *[NONE] * self.removable]}

    def checked(self, value: Any) -> str:
        if (item := self.phrases.get(normalised(str(value)).strip())) is None:
            names = "、".join(self.name(item, "zh") for item in self.items)
            raise ValueError(f"one of {', '.join(self.items)}", f"{names}之一")
        return item

    def name(self, item: str, language: str) -> str:
        """In Chinese, an item's name is the first Chinese way of saying it."""
        return next((way for way in self.items[item] if has_chinese(way)), item) if language == "zh" else item

    @property
    def chinese_words(self) -> list[str]:
        return [way for item, ways in self.items.items() for way in (item, *ways) if has_chinese(way)]

    def chinese_question(self) -> str:
        names = [self.name(item, "zh") for item in self.items]
        return f"请问要哪一种：{'、'.join([*filter(has_chinese, names)] or names)}？"

    def mentions(self, text: str) -> list[Mention]:
        found: list[Mention] = []
        for phrase in sorted(self.phrases, key=len, reverse=True):  # "iced mocha" before "mocha"
            for start, end in _places(phrase, text):
                taken = any(start < other.end and other.start < end for other in found)
                if not taken and not text[end:].lstrip(" ,.").startswith(tuple(self.not_before)):
                    found.append(Mention(self.phrases[phrase], start, end))
        return sorted(found, key=lambda mention: mention.start)

    @cached_property
    def phrases(self) -> dict[str, str]:
        return {normalised(way): item for item, ways in self.items.items() for way in (item, *ways)}


def _places(phrase: str, text: str) -> list[tuple[int, int]]:
    if has_chinese(phrase):
        return [found.span() for found in re.finditer(re.escape(phrase), text)]
    wanted, words = phrase.split(), _words(text)
    runs = (words[index : index + len(wanted)] for index in range(len(words) - len(wanted) + 1))
    return [
        (run[0].start(), run[-1].end()) for run in runs if all(map(_is_word, (w[0] for w in run), wanted))
    ]


@lru_cache(maxsize=64)
def _words(text: str) -> list[re.Match[str]]:
    return list(re.finditer(r"[a-z']+|\d+", text))


@lru_cache(maxsize=2**16)
def _is_word(heard: str, word: str) -> bool:
    if heard in (word, word + "s", word + "es", word + "'s"):
        return True
    return len(word) >= _MISSPELT_LETTERS and SequenceMatcher(None, heard, word).ratio() >= _MISSPELT_LIKENESS
