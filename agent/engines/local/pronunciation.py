"""The text that Piper gets. Its phonemiser would read "$4.50" as "dollar four point five zero"."""

import unicodedata

from agent.text.spoken import chinese, english
from agent.text.spoken.numerals import PLAIN_FORMS
from agent.text.spoken.rewriting import Match, Rewritten, rewrite, rule
from agent.text.words import word_ends

_RULES = {"en": (*PLAIN_FORMS, *english.RULES), "zh": (*PLAIN_FORMS, *chinese.RULES)}
# Markdown. Piper would also take what stands between [[ and ]] for phonemes.
_MARKUP = rule(r"(?<![\d)*])(?<![\d)] )\*+|(?<!\*)\*++(?! ?[\d(])|(?<![A-G#])#++(?!\d)|[`_|\[\]]", " ")
_SPACES = (rule(r"\s{2,}|[^\S ]", " "), rule(r"^ | $", ""))


def _unless_silent(character: Match) -> str:
    category = unicodedata.category(character[0])
    is_silent = category in ("So", "Sk") or category.startswith("C") or character[0] == "\ufe0f"
    return " " if is_silent else character[0]


_SILENT = rule(r"[^\w\s.,°]", _unless_silent)


def pronounce(text: str, language: str) -> Rewritten:
    return rewrite(text, (_MARKUP, *_SPACES, *_RULES.get(language, ()), _SILENT, *_SPACES))


def as_spoken(text: str, language: str) -> str:
    """`text` without markup and emoji and, in English and Chinese, with numbers and symbols as words."""
    return pronounce(text, language).text


def time_words(written: str, spoken: Rewritten, duration_ms: float) -> tuple[tuple[int, float], ...]:
    """When each written word ends, as if every spoken character took the same time to say."""
    return tuple((end, duration_ms * spoken.offset_of(end) / len(spoken.text)) for end in word_ends(written))
