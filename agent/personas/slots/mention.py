"""A value that a user said, and the form of their words in which it is looked for."""

import re
from dataclasses import dataclass
from typing import Any

from agent.text.numbers import with_digits


@dataclass(frozen=True)
class Mention:
    value: Any
    start: int  # in the normalised text
    end: int
    sure: bool = True  # otherwise it counts only as the answer to a question about this slot

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end


def normalised(text: str) -> str:
    """Lower case, with numbers as digits."""
    text = re.sub(r"(?<=\w)-(?=[a-z])", " ", text.casefold().replace("’", "'").replace("：", ":"))
    text = re.sub(
        r"\b(one|two|three|four|five|six|seven|eight|nine|ten|twelve|thirty|noon)ish\b", r"\1 ish", text
    )
    text = with_digits(re.sub(r"(?<![a-z])([ap])(?:\. ?| )m\b\.?", r"\1m", text))
    return re.sub(r"(?<=\d) (?:oh?|0) (?=\d\b)", ":0", text)  # seven oh five
