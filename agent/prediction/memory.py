"""The sentences that one user has said, and how often. Replies are never kept."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from agent.text.words import same_words

MOST_SENTENCES = 200
LONGEST_SENTENCE = 300  # characters. Nobody repeats a longer one


class Memory(Protocol):
    """Its methods may block, so they are called off the event loop."""

    def counts(self) -> Mapping[str, int]:
        """How often each sentence was said."""

    def remember(self, sentence: str) -> None:
        """Beyond MOST_SENTENCES, it forgets the one that was said longest ago."""


class ShortMemory:
    """Lasts as long as the object does."""

    def __init__(self, sentences: Iterable[str] = ()) -> None:
        self._counts: dict[str, int] = {}
        for sentence in sentences:
            self.remember(sentence)

    def counts(self) -> Mapping[str, int]:
        return self._counts

    def remember(self, sentence: str) -> None:
        self._counts = with_sentence(self._counts, sentence)


def with_sentence(counts: Mapping[str, int], sentence: str) -> dict[str, int]:
    """`counts` after `sentence` is said once more. The one said longest ago comes first."""
    if len(sentence) > LONGEST_SENTENCE:
        return dict(counts)
    others = {known: count for known, count in counts.items() if not same_words(known, sentence)}
    times = 1 + sum(counts.values()) - sum(others.values())
    return dict([*others.items(), (sentence, times)][-MOST_SENTENCES:])
