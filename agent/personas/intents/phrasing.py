"""Patterns that tell an order, a question, a correction and a refusal apart, in normalised text."""

import re
from collections.abc import Sequence

from agent.text.words import has_chinese

_FILLERS = r"^\W*(?:(?:and|so|hi|hello|ok|okay|oh|actually|well|um)\W+)*"

ASKS_ABOUT = re.compile(
    rf"{_FILLERS}(?:what(?! about)|how(?! about)|why|when|where|which|who)\b"
    r"(?!.*\b(?:i'd like|i want|i'll)\b)"
    r"|\bhow much\b|多少钱|什么|哪|怎么"
)
ASKS_WHETHER = re.compile(rf"{_FILLERS}(?:is|are|was|does|did|do (?:you|i)|have you)\b|吗|有没有")
SUPPOSES = re.compile(r"\b(?:if|in case|later|can i|could i|may i|would|might)\b|如果|以后|能不能")
AGREES = re.compile(
    r"^\W*(?:(?:yes|yeah|yep|sure|ok|okay|please|go ahead|mm hm|uh huh)\b|好|是|对|可以|嗯|行|要)"
)
DECLINES = re.compile(r"^\W*(?:(?:no|nope|nah|please don't|don't)\b|不|别|否|没)")
WANTS_NONE = re.compile(r"^\W*(?:no|none|nothing|没有|都?不[要用]了?)(?:\W+(?:thanks|thank you|谢谢))?\W*$")
GIVES_UP = re.compile(r"\b(?:never ?mind|forget (?:it|that)|no,? thanks|no,? thank you)\b|算了|不用了|不要了")
CORRECTS = re.compile(
    r"\b(?:no|sorry|actually|i meant?|make it|make that|instead|rather|wait|to)\b|不|改|换|还是"
)
AMENDS = re.compile(r"^\W*(?:(?:no|sorry|actually|wait|i meant?|(?:and )?with)\b(?!.*\bcan i\b)|不|加)")

_NEGATION = re.compile(
    r"""
    (?: \b(?:no|not|without|never|instead\ of|hold\ the|away\ from|cannot|\w+n't)
        (?:\ (?:want|need|like|drink|to|a|an|any|the|my|for|at|by|on|near|add))*
        (?:(?:\ \w+){1,2}\ (?:or|and|nor))?[ ]
      | (?:不[要用是想]?|别|无)[加放喝]?(?:\w{1,3}[和或跟])? )$
    """,
    re.VERBOSE,
)
_POLITENESS = re.compile(
    r"\b(?:an?|1|the|just|please|thanks|thank you|hi|hello|um|uh|ok|okay|for me|then)\b|[请吧就]|谢谢"
)


def is_refused(text: str, start: int, end: int) -> bool:
    return bool(_NEGATION.search(text[max(0, start - 60) : start])) or text[end:].startswith(" free")


def phrases_in(phrases: Sequence[str], text: str) -> list[tuple[int, int]]:
    any_phrase = "|".join(re.escape(p) if has_chinese(p) else rf"\b{re.escape(p)}\b" for p in phrases)
    return [phrase.span() for phrase in re.finditer(any_phrase, text)] if phrases else []


def places_of(phrases: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Where any of the phrases is said, and not refused."""
    return [place for place in phrases_in(phrases, text) if not is_refused(text, *place)]


def blanked(text: str, places: Sequence[tuple[int, int]]) -> str:
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def is_only_politeness(text: str) -> bool:
    return not re.search(r"\w", _POLITENESS.sub("", text))
