"""Guesses at how a reply opens. It often turns the question round: "The capital of Kenya is"."""

from agent.text.cues import left_open

MOST_WORDS = 12


def echoes(question: str) -> list[str]:
    """The question from each of its last words on, as the start of a sentence, then the word before those.

    The trie cannot find these by itself, because a capital or a missing space makes a word another token.
    """
    words = left_open(question).split()[-MOST_WORDS:]
    phrases = (" ".join([*words[start:], words[start - 1]]) for start in range(1, len(words)))
    return [phrase[0].upper() + phrase[1:] for phrase in phrases]
