"""Removes what a voice should not read out."""

import re

_UNSPOKEN = re.compile(
    r"""
    (?<=\])\([^()\s]+\)  # a Markdown link's address
    | ^\s*(?:\#{1,6}|[-+>•])(?=\s)  # a heading, bullet or quotation
    | (?!(?<=[\d)])\*[\d(]) (?: (?<![\d\s])\*+ | \*+(?![\d\s]) )  # emphasis, but not the * of a sum
    | ^\s*\*+ | \*{2,} | (?<!\w)_+ | _+(?!\w) | `+ | ~~ | [\[\]|]
    | [\U0001F000-\U0001FAFF\u2600-\u27BF\u2B00-\u2BFF\u231A-\u23FF\uFE0F\u200D\u20E3]  # emoji
    """,
    re.VERBOSE | re.MULTILINE,
)


def speakable(text: str) -> str:
    """Markdown marks and emoji become spaces, so that every word keeps its place in the text."""
    return _UNSPOKEN.sub(lambda mark: " " * len(mark[0]), text)
