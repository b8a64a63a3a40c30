"""Where words end, and when two transcripts have the same words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

LANGUAGES = ("en", "zh")
HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_LETTER = rf"[^\W_{HAN}]"

# Chinese sentence marks go before full-width forms are folded, so that "1，5" cannot become "1,5".
_FOLDED: dict[int, str] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **dict(zip(map(ord, "￠￡￥’‘ʼ−"), "¢£¥'''-", strict=True)),
    **dict.fromkeys(map(ord, "，。、；！？"), " "),
}
_TOKEN = re.compile(
    rf"""
    (?: (?<!{_LETTER}) (?: [-+]\.? | (?<!\.)\. ) (?=\d) )?  # a sign or a leading decimal point
    {_LETTER}+ (?: (?: ['.] | (?<=\d)[,:](?=\d) ) {_LETTER}+ )*  # a word, number or address
    (?: (?<=\d)" )?  # inches
    | [^\s.,;:!?"“”„«»「」『』…—]  # a Chinese character or a symbol
    """,
    re.VERBOSE,
)
_CLOSING_STOP = re.compile(r"(?<!\.)[.。]$")
_SPOKEN_WORD = re.compile(rf"[{HAN}][^\w\s]*|[^\s{HAN}]+")


@cache
def _simplifier() -> Any:
    from opencc import OpenCC  # here, so that importing the machine needs only the standard library

    return OpenCC("t2s")


def simplified(text: str) -> str:
    return re.sub(f"[{HAN}]+", lambda run: str(_simplifier().convert(run[0])), text)


def has_chinese(text: str) -> bool:
    return re.search(f"[{HAN}]", text) is not None


def is_mostly_chinese(text: str) -> bool:
    return len(re.findall(f"[{HAN}]", text)) > len(re.findall(f"{_LETTER}+", text))


@lru_cache(maxsize=256)
def comparable(text: str) -> tuple[str, ...]:
    """The words and symbols of `text`, without anything that cannot change its meaning."""
    text = unicodedata.normalize("NFC", text).translate(_FOLDED).casefold()
    return tuple(_TOKEN.findall(simplified(text)))


def same_words(one: str, other: str) -> bool:
    return comparable(one) == comparable(other)


def same_text(one: str, other: str) -> bool:
    """Letter for letter, apart from a closing full stop."""
    return _CLOSING_STOP.sub("", one) == _CLOSING_STOP.sub("", other)


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def join(stretches: Iterable[str], language: str) -> str:
    return ("" if language == "zh" else " ").join(text.strip() for text in stretches if has_words(text))


def word_ends(text: str) -> list[int]:
    """The offset after each spoken word, its punctuation included. A Chinese character is a word."""
    return [word.end() for word in _SPOKEN_WORD.finditer(text) if has_words(word[0])]


def estimated_tokens(text: str) -> int:
    """About four characters make a token, and so does one Chinese character."""
    chinese = len(re.findall(f"[{HAN}]", text))
    return chinese + round((len(text) - chinese) / 4)
