"""Remembers the user's name, which a small model forgets or takes for its own."""

import re
from collections.abc import Sequence

from agent.personas.limits import plain, said_by_user
from agent.personas.slots import Name
from agent.text.chat import Message

_ASKS = re.compile(
    r"\b(?:what(?:'?s| is| was)|know|remember|recall|forgot(?:ten)?|say|tell me|remind me of)"
    r"(?: what)? my (?:first )?name(?: is| was)?(?: again| now| please| then)*$"
    r"|\b(?:who am i|who i am|what am i called|what i'm called)(?: again)?$"
    r"|我叫(?:什么|啥)(?:名字?)?(?:来着)?[吗呢啊]?$|我的名字(?:是什么|叫什么|吗)[吗呢]?$|我是谁[吗呢]?$"
)
_GIVES = re.compile(
    r"\b(?:my (?:first )?name(?:'?s| is)|i(?:'m| am) called|i go by|call me(?= \w+(?: please)?$)) "
    r"(?!back|later|tomorrow|crazy|maybe)|(?=我叫|我的名字[是叫])(?!.*(?:什么|啥|我叫[了你他她车]))"
)
# Only the capital tells "I'm Dana" from "I'm tired". It does not tell it from "I'm French".
_HINTS = re.compile(
    r"\b(?:[Ii]['’]m|I am|[Tt]his is) (?!\w{2,}(?:ish|ese|[cdlnrst]ian|can)\b|French|German|Dutch|Greek)"
    r"([A-Z][a-z]+(?: [A-Z][a-z]+)?)(?=[,.!]|$| and | here| speaking| from )"
)
_GREETS = re.compile(r"\b(?:hi|hello|hey|there|oh|no|actually|well|please|you can|people|just)\b|[你您]好|\s")
_LINES = {
    "en": ("Nice to meet you, {}.", "Your name is {}.", "I don't think you have told me your name."),
    "zh": ("很高兴认识您，{}。", "您叫{}。", "您好像还没有告诉我您的名字。"),
}


def answer_name(messages: Sequence[Message], language: str) -> str | None:
    welcome, known, unknown = _LINES[language]
    *earlier, latest = said_by_user(messages) or [""]
    if _ASKS.search(text := plain(latest)):
        name = next(filter(None, map(_name_in, reversed([*earlier, text]))), None)
        return known.format(name) if name else unknown
    name, rest = _given(text)
    return welcome.format(name) if name and not _GREETS.sub("", rest) else None


def _name_in(said: str) -> str:
    hint = _HINTS.search(said)
    clauses = re.split(r"[,.!?，。！？]", re.sub(r"\b(Mrs?|Ms|Dr|Prof)\.", r"\1", said))
    names = (_given(plain(clause))[0] for clause in reversed(clauses))
    return next(filter(None, names), hint[1] if hint else "")


def _given(text: str) -> tuple[str, str]:
    """The name that the text plainly gives, and its other words."""
    if not (lead := _GIVES.search(text)):
        return "", text
    words = ("name " if lead[0] else "") + text[lead.end() :]
    found = [mention for mention in Name().mentions(words) if mention.sure]
    return (found[0].value, text[: lead.start()] + words[found[0].end :]) if found else ("", text)
