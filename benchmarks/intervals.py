"""95% bootstrap intervals. Questions or clips are drawn whole, so that two methods' results stay paired."""

from collections.abc import Sequence

import numpy as np

DRAWS = 2000


def ratio_interval(above: Sequence[float], below: Sequence[float]) -> tuple[float, float]:
    """The interval of sum(above) / sum(below)."""
    drawn = np.random.default_rng(0).integers(len(above), size=(DRAWS, len(above)))
    ratios = np.array(above)[drawn].sum(axis=1) / np.maximum(np.array(below)[drawn].sum(axis=1), 1e-9)
    low, high = np.percentile(ratios, [2.5, 97.5])
    return float(low), float(high)


def with_interval(above: Sequence[float], below: Sequence[float], form: str) -> str:
    low, high = ratio_interval(above, below)
    return f"{sum(above) / max(sum(below), 1e-9):{form}} ({low:{form}} to {high:{form}})"
