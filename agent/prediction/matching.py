"""Finds the known sentence that the words so far are the start of.

An interim transcript is often wrong in its last word, so letters are compared and a few may differ.
Each sentence gets odds against "something new": its weight, doubled for about every word that matches.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rapidfuzz.distance import LCSseq

from agent.text.words import has_chinese, simplified

NEW_SENTENCE_WEIGHT = 8  # against 1 for each time that the user has said a sentence
EXAMPLE_WEIGHT = 0.5
_EXAMPLE_DECAY = 0.75  # for each word still to come, since an example's values are only placeholders
_MOST_ODDS = 4  # for each unit of weight. However long the match is, the ending can still be new
_MISMATCH_COST = 1.5
_LETTERS_A_WORD, _CHARACTERS_A_WORD = 4, 1.5


@dataclass(frozen=True)
class Prediction:
    text: str  # the whole turn
    confidence: float
    source: Literal["memory", "example", "model"]


def best_match(words: str, counts: Mapping[str, int], examples: Iterable[str]) -> Prediction | None:
    heard = _letters(words)
    word_length = _CHARACTERS_A_WORD if has_chinese(words) else _LETTERS_A_WORD
    candidates: dict[str, tuple[float, float, str]] = {}  # by letters: its odds, its weight and its text
    for sentence in (*examples, *counts):
        letters = _letters(sentence)
        same = LCSseq.similarity(heard, letters[: len(heard)])
        matched_words = (same - _MISMATCH_COST * (len(heard) - same)) / word_length
        if matched_words > 0 and len(heard) - len(letters) < word_length:
            words_left = max(0, len(letters) - len(heard)) / word_length
            weight = counts.get(sentence) or EXAMPLE_WEIGHT * _EXAMPLE_DECAY**words_left
            candidates[letters] = (weight * 2**matched_words / NEW_SENTENCE_WEIGHT, weight, sentence)
    if not candidates:
        return None
    odds, weight, sentence = max(candidates.values())
    total = sum(each for each, _, _ in candidates.values())
    known = min(total, _MOST_ODDS * weight)
    return Prediction(
        sentence, odds / total * known / (1 + known), "memory" if sentence in counts else "example"
    )


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, simplified(text).casefold()))
