"""How long a pass takes on this CPU, by its width: the number of tokens in it."""

import time
from collections.abc import Mapping
from typing import Self

import numpy as np

from agent.models.llm.kv_cache import Cache, CacheMemory, bytes_per_token
from agent.models.llm.tree import Tree
from agent.models.llm.tree_model import TreeModel

WIDTHS = (1, 2, 3, 4, 6, 8, 16)
TYPICAL_PREFIX = 256


class PassCosts:
    def __init__(self, seconds: Mapping[int, float]) -> None:
        self.widths = sorted(seconds)
        self.seconds = np.maximum.accumulate([seconds[width] for width in self.widths])  # hides timing noise

    @classmethod
    def measure(cls, model: TreeModel) -> Self:
        memory = CacheMemory(2 * TYPICAL_PREFIX * bytes_per_token(model.architecture))
        cache = Cache(model.architecture, memory)
        cache.reserve(TYPICAL_PREFIX)  # a pass reads all the room, used or not
        seconds = dict.fromkeys(WIDTHS, float("inf"))
        for width in 2 * WIDTHS:
            tree = Tree()
            for token in range(width):
                tree.add([token])
            started = time.perf_counter()
            model.forward(cache, tree)
            seconds[width] = min(seconds[width], time.perf_counter() - started)
        return cls(seconds)

    def adding(self, width: int, most: int) -> list[float]:
        """For 0 to `most` more tokens in a pass of `width`: the seconds they add, plus a one-token pass."""
        widths = np.arange(width, width + most + 1)
        beyond = np.maximum(widths / self.widths[-1], 1)  # wide passes cost in proportion
        seconds = np.interp(widths, self.widths, self.seconds) * beyond
        return list(map(float, seconds - seconds[0] + self.seconds[0]))
