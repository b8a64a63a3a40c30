"""Words heard during a reply that do not interrupt it: murmurs and the agent's own echo."""

import re

from agent.text.words import comparable, has_words

ECHO_MEMORY_WORDS = 20

_MURMUR = re.compile(
    r"(?:(?:m+|m+h+m*|h+m+|u+h+|u+m+|hu+h|a+h+a?|o+h+|yeah|yep|yes|ok|okay|right|all right|sure|i see|got it"
    r"|[嗯恩哦噢喔啊呃唔哼对]|好(?: 的)?|是(?: 的)?) )+"
)


def _spoken(text: str) -> str:
    return "".join(f"{word} " for word in comparable(text) if has_words(word))


def is_murmur(text: str) -> bool:
    return _spoken(text) != "uh uh " and _MURMUR.fullmatch(_spoken(text)) is not None  # "uh-uh" means no


def is_echo(text: str, played: str, *, fewest_words: int = 2) -> bool:
    """Whether `text` is nothing but consecutive words from the end of `played`."""
    heard = _spoken(text).split()
    recent = _spoken(played).split()[-(len(heard) + ECHO_MEMORY_WORDS) :]
    return len(heard) >= fewest_words and f" {' '.join(heard)} " in f" {' '.join(recent)} "
