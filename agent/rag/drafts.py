"""A draft, its three scores, and how the winner is picked. Scores are logarithms of probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SCORES = ("draft", "consistency", "reflection")
LOWEST = -100.0  # stands in for the logarithm of nought, which JSON cannot hold


@dataclass(frozen=True)
class Likelihood:
    log_probability: float = 0
    tokens: int = 0

    @classmethod
    def of(cls, each_token: Sequence[float]) -> "Likelihood":
        return cls(math.fsum(each_token), len(each_token))

    def score(self, by_length: bool) -> float:
        return self.log_probability / (max(self.tokens, 1) if by_length else 1)


@dataclass(frozen=True)
class Draft:
    """With no answer if its passages do not say. What a hosted model cannot tell stays None."""

    rationale: str = ""
    answer: str = ""
    of_rationale: Likelihood | None = None  # given the question and the passages
    of_answer: Likelihood | None = None  # given the rationale too
    consistency: Likelihood | None = None  # the verifier's, of both, given the question alone
    reflection: float | None = None  # the verifier's, of "Yes, the rationale supports the answer"

    def scores(self, by_length: bool = True) -> dict[str, float]:
        scores = {}
        if self.of_rationale and self.of_answer:  # the paper adds these two probabilities
            both = self.of_rationale.score(by_length), self.of_answer.score(by_length)
            scores["draft"] = float(np.logaddexp(*both))
        if self.consistency:
            scores["consistency"] = self.consistency.score(by_length)
        if self.reflection is not None:
            scores["reflection"] = self.reflection
        return scores


def winner(drafts: Sequence[Draft], by_length: bool = True, counted: Sequence[str] = SCORES) -> int | None:
    """The place of the highest product of scores; of equals, the first. None if no draft has an answer."""
    scores = {place: draft.scores(by_length) for place, draft in enumerate(drafts) if draft.answer}
    shared = [name for name in counted if all(name in own for own in scores.values())]
    return max(scores, key=lambda place: sum(scores[place][name] for name in shared), default=None)
