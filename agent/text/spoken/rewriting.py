"""Rewrites a text by rules, and remembers where each character came from."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

Match = re.Match[str]
Rule = tuple[re.Pattern[str], str | Callable[[Match], str]]


def rule(pattern: str, replacement: str | Callable[[Match], str]) -> Rule:
    """The arguments are those of `re.sub`."""
    return re.compile(pattern), replacement


def any_of(forms: Iterable[str]) -> str:
    """A pattern for the longest of these forms."""
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))


def symbol_rule(names: Mapping[str, str], template: str = "{}") -> Rule:
    return rule(any_of(names), lambda symbol: template.format(names[symbol[0]]))


def before(match: Match) -> str:
    """The text just before a match. It is short, so that a long text takes linear time."""
    return match.string[max(0, match.start() - 60) : match.start()]


def after(match: Match) -> str:
    return match.string[match.end() : match.end() + 60]


@dataclass(frozen=True)
class Rewritten:
    text: str
    origins: Sequence[int]  # for each character, its offset in the written text

    def offset_of(self, written_offset: int) -> int:
        """How much of `text` stands for the written text up to this offset."""
        return bisect_left(self.origins, written_offset)


def rewrite(written: str, rules: Iterable[Rule]) -> Rewritten:
    """Applies each rule to the result of the last."""
    text, origins = written, list(range(len(written)))
    for pattern, replacement in rules:
        pieces, new_origins, done = [], [], 0
        for match in pattern.finditer(text):
            start, end = match.span()
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            pieces += [text[done:start], new]
            new_origins += origins[done:start]
            # The new characters are spread evenly over the old ones. An insertion joins the one before it.
            first = start if end > start else max(0, start - 1)
            new_origins += [origins[first + (end - start) * index // len(new)] for index in range(len(new))]
            done = end
        if pieces:
            text, origins = "".join(pieces) + text[done:], new_origins + origins[done:]
    return Rewritten(text, origins)
