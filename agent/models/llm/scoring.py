"""How likely the model finds each of several continuations, from one pass over their tree."""

import math
from collections.abc import Generator, Sequence

import numpy as np

from agent.models.checkpoint import Floats
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree import Tree


def log_likelihoods(
    prefixes: PrefixCache, prompt: Sequence[int], continuations: Sequence[Sequence[int]]
) -> Generator[None, None, list[float]]:
    """Yields after each pass of prefill, and returns log P(continuation | prompt) for each."""
    cache = yield from prefixes.catch_up(prompt)
    tree = Tree(prompt[len(cache) :])
    end = len(tree) - 1
    # Each token is predicted by the node before it, so a continuation's last token need not be read.
    predictors = [[end, *tree.add(tokens[:-1], parent=end)] for tokens in continuations]
    logits = prefixes.model.forward(cache, tree, rows=range(end, len(tree)))
    cache.accept(end)
    totals = [_log_sum_exp(row) for row in logits]  # a node can have many children

    def after(node: int, token: int) -> float:
        return float(logits[node - end, token]) - totals[node - end]

    return [math.fsum(map(after, *branch)) for branch in zip(predictors, continuations, strict=True)]


def log_probability(logits: Floats, token: int) -> float:
    return float(logits[token]) - _log_sum_exp(logits)


def _log_sum_exp(logits: Floats) -> float:
    peak = float(logits.max())
    return peak + float(np.log(np.exp(logits - peak).sum(dtype=np.float64)))
