"""A draft, its scores, and how the winner is picked. Scores are logarithms of probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

PAPERS_SCORES = ("draft", "consistency", "reflection")
# A small verifier often cannot tell the right answer without the passages, so the retrieval rank counts too.
SCORES = (*PAPERS_SCORES, "retrieval")
UNVERIFIED_SCORES = ("draft", "retrieval")
RANK_DECAY = 2
LOWEST = -100.0  # stands in for the logarithm of zero, which JSON cannot hold


def weight_of(rank: int) -> float:
    """About how often a passage has the answer, compared with the best one."""
    return float((rank + 1) ** -RANK_DECAY)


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
    """`answer` is empty if the passages do not have it. Scores that a hosted model cannot give are None."""

    rationale: str = ""
    answer: str = ""
    of_rationale: Likelihood | None = None  # given the question and the passages
    of_answer: Likelihood | None = None  # given the rationale too
    consistency: Likelihood | None = None  # by the verifier: of answer and rationale, given the question
    reflection: float | None = None  # by the verifier: of "Yes, the rationale supports the answer"
    rank: int | None = None  # of the passage that the draft is based on
    relevance: float | None = None  # that passage's share of the reranker's odds
    of_span: float | None = None  # an extractive drafter's own score
    span: tuple[int, int] | None = None  # where an extracted answer is in the passage's text
    quote: tuple[int, int] | None = None  # and where its rationale is
    certainty: float = math.inf  # that its passage answers the question. Only an extractive drafter can tell

    def scores(self, by_length: bool = True) -> dict[str, float]:
        scores = {}
        if self.of_rationale and self.of_answer:  # the paper adds these two probabilities
            both = self.of_rationale.score(by_length), self.of_answer.score(by_length)
            scores["draft"] = float(np.logaddexp(*both))
        if self.of_span is not None:
            scores["draft"] = self.of_span
        if self.consistency:
            scores["consistency"] = self.consistency.score(by_length)
        if self.reflection is not None:
            scores["reflection"] = self.reflection
        if self.relevance is not None:
            scores["retrieval"] = self.relevance
        elif self.rank is not None:
            scores["retrieval"] = math.log(weight_of(self.rank))
        return scores


def finalists(drafts: Sequence[Draft], count: int) -> list[int]:
    """The indices of the `count` best different answers, by the scores that need no verifier."""
    answered = [place for place, draft in enumerate(drafts) if draft.answer]
    if count >= len(drafts):
        return answered
    best: dict[str, int] = {}
    for place in _best_first(drafts, answered, True, SCORES):
        best.setdefault(drafts[place].answer, place)
    return list(best.values())[:count]


def winner(drafts: Sequence[Draft], by_length: bool = True, counted: Sequence[str] = SCORES) -> int | None:
    """The index of the verified draft with the highest product of scores, if there is one."""
    verified = [place for place, draft in enumerate(drafts) if draft.reflection is not None]
    return next(iter(_best_first(drafts, verified, by_length, counted)), None)


def best_supported(drafts: Sequence[Draft]) -> int | None:
    """The index of the draft that wins without a verifier, if any has an answer."""
    answered = [place for place, draft in enumerate(drafts) if draft.answer]
    return next(iter(_best_first(drafts, answered, True, UNVERIFIED_SCORES)), None)


def _best_first(
    drafts: Sequence[Draft], places: list[int], by_length: bool, counted: Sequence[str]
) -> list[int]:
    """Sorts by the sum of the scores, leaving out any score that one of the drafts lacks."""
    scores = {place: drafts[place].scores(by_length) for place in places}
    shared = [name for name in counted if all(name in own for own in scores.values())]
    return sorted(places, key=lambda place: -sum(scores[place][name] for name in shared))
