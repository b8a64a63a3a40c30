"""Whether the user's words give the kind of answer that the agent's question calls for."""

import re

from agent.text.chunks import sentence_ends
from agent.text.numbers import with_digits
from agent.text.words import simplified

_NUMBER = r"\d|\b(?:noon|midnight|hundred|dozen|couple|just me)\b|中午"
_YES_OR_NO = (
    r"^\W*(?:(?:yes|yeah|yep|no|nope|sure|ok|okay|correct|right)(?:\W+(?:please|thanks|thank you))?"
    r"|(?:[是对好行要嗯]|可以|没错|没有|不[是对要用行]?)[的了啊吧]?(?:\W*谢谢)?)\W*$"
)
# The first kind of question that matches decides. A missing yes or no says nothing: people answer freely.
_KINDS = (
    (r"\b(?:how (?:many|much|old)|what time|wh\w+ number)\b|几|多少", _NUMBER, False),
    (
        r"^(?:is|are|was|do|does|did|have|can|could|shall|should|will|would|may|anything)\b|吗",
        _YES_OR_NO,
        None,
    ),
)


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def answers(line: str, words: str) -> bool | None:
    """None if the agent's `line` does not end in a question whose kind of answer is known."""
    line = line.strip().lower()
    if not is_question(line):
        return None
    question = line[max(sentence_ends(line[:-1] + "x"), default=0) :].strip()
    for asks, answer, otherwise in _KINDS:
        if re.search(asks, question):
            return bool(re.search(answer, with_digits(simplified(words).lower()))) or otherwise
    return None
