"""The words that tell what a text is about, for tools whose author gave the local model no cues."""

import re
from collections.abc import Iterable

from agent.personas.facts import built_in_examples
from agent.personas.slots.mention import any_of
from agent.text.words import HAN, has_chinese

PLAIN = built_in_examples("plain.toml")
PLAIN_WORDS = frozenset(PLAIN["words"].split())
PLACEHOLDER = re.compile(r"\{([^\W\d][\w-]*)\}")  # it stands for an argument. Any other braces are text
NAME = re.compile(r"(?:(?<=[\w,] )|(?<=\b[A-Z][a-z]\. ))[A-Z]\w+")  # a capital that starts no sentence
_PLAIN_CHINESE = any_of(sorted(filter(has_chinese, PLAIN_WORDS)))


def name_words(name: str) -> list[str]:
    """Of get_weather, get-weather or getWeather."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def keywords(texts: Iterable[str]) -> set[str]:
    """In lower case, with their endings. Chinese has no spaces, so any two characters in a row are a word."""
    text = _PLAIN_CHINESE.sub(" ", PLACEHOLDER.sub(" ", " ".join(texts))).casefold()
    words = set(re.findall(r"(?<![a-z'’])[a-z]{2,}(?![a-z]|['’]t)", text)) - PLAIN_WORDS
    stems = {word.removesuffix("s") for word in words}
    forms = words | {stem + ending for stem in stems for ending in ("", "s", "ing")}
    chinese = re.findall(f"(?=([{HAN}]{{2}}|(?<![{HAN}])[{HAN}](?![{HAN}])))", text)
    return {*forms, *chinese} - PLAIN_WORDS
