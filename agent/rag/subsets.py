"""Divides the retrieved passages into one subset for each draft. Passages are referred to by rank, from 0."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.models.checkpoint import Floats
from agent.rag.drafts import weight_of

CLUSTERS = 2
_ROUNDS = 10

Ranks = tuple[int, ...]


def clusters_of(vectors: Sequence[Floats]) -> list[Ranks]:
    """Groups passages with similar embeddings. The best passage's cluster comes first."""
    points = np.array(vectors, np.float64)
    labels = _k_means(points, min(CLUSTERS, len(np.unique(points, axis=0))))
    return [tuple(r for r, own in enumerate(labels) if own == label) for label in dict.fromkeys(labels)]


def _k_means(points: NDArray[np.float64], count: int) -> list[int]:
    """Each point's cluster, from a k-means++ start. SciPy has it, but would add 140 MB to the install."""
    random = np.random.default_rng(0)
    centres = [points[random.integers(len(points))]]

    def distances() -> NDArray[np.float64]:
        return np.array([((points - centre) ** 2).sum(axis=1) for centre in centres])

    while len(centres) < count:
        nearest = distances().min(axis=0)
        centres.append(random.choice(points, p=nearest / nearest.sum()))
    for _ in range(_ROUNDS):
        labels = distances().argmin(axis=0)
        centres = [points[labels == label].mean(axis=0) for label in np.unique(labels)]
    return [int(label) for label in labels]


def sample(clusters: Sequence[Ranks], count: int) -> list[Ranks]:
    """Distinct subsets, each with one passage of every cluster.

    The paper samples uniformly. With passages this short the answer is often in just one, which five uniform
    draws would often miss. So the best subset is always taken, and the others are weighted by their ranks.
    """
    best, *others = (tuple(sorted(subset)) for subset in itertools.product(*clusters))
    if not others:
        return [best]
    weights = np.array([math.prod(map(weight_of, subset)) for subset in others])
    drawn = np.random.default_rng(0).choice(  # seeded, so that a kept draft is the reply you would have got
        len(others), min(count - 1, len(others)), replace=False, p=weights / weights.sum()
    )
    return sorted([best, *(others[place] for place in drawn)])
