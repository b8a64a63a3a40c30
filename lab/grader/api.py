"""All that a student's code is given. README.md describes every public name here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agent.text.words import same_words
from lab.grader.findings import Mistake, printable

REASONS = ("words_changed", "history_changed", "tools_changed")


class Draft:
    def __init__(self, on_discard: Callable[["Draft", str], None]) -> None:
        self._on_discard = on_discard

    def __repr__(self) -> str:
        return "<draft>"

    def discard(self, reason: str) -> None:
        if reason not in REASONS:
            known = ", ".join(f'"{name}"' for name in REASONS)
            raise Mistake("unknown_reason", reason=printable(repr(reason)), known=known)
        self._on_discard(self, reason)


@dataclass(frozen=True)
class Agent:
    """The conversation at one moment."""

    words: str
    paused: bool
    history: tuple[str, ...]
    tools: tuple[str, ...]
    max_drafts: int
    _on_new_draft: Callable[[], Draft] = field(repr=False, compare=False)

    def new_draft(self) -> Draft:
        return self._on_new_draft()

    @staticmethod
    def same_words(one: str, other: str) -> bool:
        for text in (one, other):
            if not isinstance(text, str):
                raise Mistake("not_words", value=printable(repr(text)))
        return same_words(one, other)
