"""How likely the model finds a token."""

import numpy as np

from agent.models.checkpoint import Floats


def log_probability(logits: Floats, token: int) -> float:
    return float(logits[token]) - _log_sum_exp(logits)


def _log_sum_exp(logits: Floats) -> float:
    peak = float(logits.max())
    return peak + float(np.log(np.exp(logits - peak).sum(dtype=np.float64)))
