"""Retrieval: which guesses are worth a place in the next pass.

The paper takes the 64 most frequent nodes, which a GPU checks almost for free. On a processor every node
makes the pass slower. So we estimate each guess's chance of being accepted, and choose the number of guesses
that gives the most expected tokens a second. That number is zero if no guess is promising.
"""

import heapq
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from agent.lookahead.trie import DEPTH, Trie

MOST_GUESSES = 15
HOPELESS = 0.05
# How often the trie knows the next token after a match of 1, 2, … tokens. A conversation adjusts them.
_USUAL_ODDS = (0.15, 0.35, 0.55, 0.7, 0.8, 0.85, 0.9, 0.9, 0.9, 0.9, 0.93)
_LEARNING_RATE = 0.06


@dataclass(frozen=True)
class GuessedToken:
    path: tuple[int, ...]  # the guesses above it, then its own token
    chance: float  # that all of them are accepted


class Guesser:
    """One conversation's memory of phrases."""

    def __init__(self, *, branches: bool = True, odds: Sequence[float] = _USUAL_ODDS) -> None:
        self.trie = Trie()
        self._branches = branches
        self._odds = dict(enumerate(odds, 1))

    def guess(
        self, tokens: Sequence[int], costs: Sequence[float], deepest: int, stop_tokens: Container[int]
    ) -> list[GuessedToken]:
        """Parents come before children. `costs[n]` is the time that a pass takes with n guesses."""
        candidates = self._likeliest_first(tuple(tokens[-DEPTH:]), deepest, stop_tokens)
        guesses = list(islice(candidates, len(costs) - 1))
        expected_tokens = list(accumulate((guess.chance for guess in guesses), initial=1.0))
        best_count = max(range(len(guesses) + 1), key=lambda count: expected_tokens[count] / costs[count])
        return guesses[:best_count]

    def learn(self, tokens: Sequence[int]) -> None:
        """Call it after each generated token. Updates the odds by whether the trie knew it, and adds it."""
        length, followers = self.trie.longest_match(tokens[-DEPTH:-1])
        if length:
            self._odds[length] += _LEARNING_RATE * ((tokens[-1] in followers) - self._odds[length])
        self.trie.add_output(tokens)

    def _likeliest_first(
        self, tail: tuple[int, ...], deepest: int, stop_tokens: Container[int]
    ) -> Iterator[GuessedToken]:
        frontier: list[tuple[float, tuple[int, ...]]] = []
        guess = GuessedToken((), 1.0)
        while True:
            if len(guess.path) < deepest:
                for token, chance in self._followers(tail + guess.path):
                    if token not in stop_tokens:  # no token follows it, so guessing it would gain nothing
                        heapq.heappush(frontier, (-guess.chance * chance, (*guess.path, token)))
            if not frontier or -frontier[0][0] < HOPELESS:
                return
            negated_chance, path = heapq.heappop(frontier)
            yield (guess := GuessedToken(path, -negated_chance))

    def _followers(self, tokens: Sequence[int]) -> list[tuple[int, float]]:
        """Each guess is looked up afresh, so that a branch can run deeper than the trie."""
        length, followers = self.trie.longest_match(tokens)
        total = sum(node.weight for node in followers.values())
        chances = [(token, self._odds[length] * node.weight / total) for token, node in followers.items()]
        return chances if self._branches else heapq.nlargest(1, chances, key=lambda pair: pair[1])
