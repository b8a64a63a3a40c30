"""Tells a question of fact from small talk and advice: it asks, and is about neither of the two speakers."""

import re
from collections.abc import Sequence

from agent.text.chat import Message
from agent.text.words import has_words, simplified

# These name a speaker, but only as a way of asking.
_WAY_OF_ASKING = re.compile(
    r"\b(?:(?:can|could|would|will) you (?:please )?(?=tell|explain|name|remind|describe|define)"
    r"|do you (?:happen to )?(?:know|remember)|(?:tell|remind) me|give me(?= the )"
    r"|i(?:'d| would)? (?:like|want|need) to know|i (?:wonder|was wondering)"
    r"|(?:do|can|would|when|if) you (?=say|call|spell|pronounce|calculate|convert|get|find|mix|measure))"
    r"|你知道|你?能?告诉我|我想知道|请问"
)
_ASKS = re.compile(
    r"^\W*(?:(?:and|but|so|ok|okay|hey|hi|um|uh|now|please|in|on|at) +)*"
    r"(?:what(?! an? )|which|who|whose|when|where|why|how|is|are|was|were|does|did"
    r"|name|list|explain|define|describe)\b(?!.*!)"
    r"|[?？]|什么|哪|谁|几|多少|多[大高长远久]|吗"
)
_PERSONAL = re.compile(
    r"\b(?:(?<!thank )you|your|yours|yourself|(?<!to )me|my|myself|(?:can|shall) we"
    r"|i'(?:m|d|ve|ll)|(?<!war )i(?= \w))\b|[你您我]"
)
_ADVICE = re.compile(
    r"\b(?:should|tips?|advice|ideas?|recommend\w*|suggest\w*|(?:how|what|where) to|is better|it worth"
    r"|(?:good|best|easiest) ways?|(?:a|some|any) (?:good|nice|fun|funny|joke|story|poem|riddle))\b"
    r"|应该|建议|推荐|怎么办|笑话|故事"
)
# A question made of these words alone has no subject: "How's it going?", "Really?", "Isn't it?"
_CHAT_WORDS = re.compile(
    r"\b(?:what|how|is|are|s|isn|t|it|that|so|up|on|new|going|things|everything|today|anyone|there"
    r"|guess|really|ok|okay|right|sorry|pardon|hello|hey|hi|huh)\b"
)
_FOLLOWS_UP = re.compile(r"\W*(?:and|what about|how about)(?: [\w']+){1,3}\W*|\W*why\W*|那?\w{1,6}呢\W*")
_CLAUSE = re.compile(r"[^,.;!?，。；！？]+[?？!]?")


def asks_for_a_fact(messages: Sequence[Message]) -> bool:
    """Of the user's last message. A follow-up such as "And Peru?" is of the same kind as the one before."""
    said = [message.text for message in messages if message.role == "user" and not message.example]
    words = simplified(said[-1]).lower().replace("’", "'") if said else ""
    if len(said) > 1 and _FOLLOWS_UP.fullmatch(words) and not _PERSONAL.search(words):
        return asks_for_a_fact([Message("user", text) for text in said[:-1]])
    clauses = _CLAUSE.findall(_WAY_OF_ASKING.sub(" what ", words))
    return any(map(_is_of_fact, clauses))


def _is_of_fact(clause: str) -> bool:
    if _PERSONAL.search(clause) or _ADVICE.search(clause):
        return False
    return bool(_ASKS.search(clause)) and has_words(_CHAT_WORDS.sub("", clause))
