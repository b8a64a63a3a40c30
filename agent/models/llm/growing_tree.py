"""A tree that goes on growing from pass to pass, with all its branches in one cache.

So a pass can advance several texts at once, and whatever two of them start with is read only once.
"""

import time
from collections.abc import Container, Generator, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agent.models.checkpoint import Floats
from agent.models.llm.kv_cache import Cache
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree import PREFIX, Tree


class GrowingTree:
    """Add branches to `tree`, then `read` them. Leaving its `with` block gives the memory back."""

    def __init__(self, prefixes: PrefixCache, cache: Cache) -> None:
        self.tree = Tree()
        self.trunk = len(cache)  # the number of tokens before the tree. Node n is at cache index trunk + n
        self._prefixes, self._cache = prefixes, cache
        self._visible: dict[int, NDArray[np.intp]] = {PREFIX: np.arange(self.trunk)}  # cache indices, by node

    @classmethod
    def after(cls, prefixes: PrefixCache, trunk: Sequence[int]) -> Generator[None, None, Self]:
        """Reads `trunk` and starts a tree after it. The trunk stays in the prefix cache for later trees."""
        cache = yield from prefixes.catch_up(trunk)
        prefixes.model.prefill(cache, trunk[len(cache) :])
        return cls(prefixes, cache.fork())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cache.release()

    def read(self, wanted: Container[int]) -> Generator[None, None, dict[int, Floats]]:
        """Reads the new nodes, yielding after each pass, and returns the logits after the `wanted` ones."""
        logits: dict[int, Floats] = {}
        while (first := len(self._cache) - self.trunk) < len(self.tree):
            nodes = range(first, min(first + self._prefixes.width, len(self.tree)))
            visible = np.zeros((len(nodes), self.trunk + nodes.stop), np.bool_)
            for row, node in enumerate(nodes):
                self._visible[node] = np.append(self._visible[self.tree.parents[node]], self.trunk + node)
                visible[row, self._visible[node]] = True
            tokens = self.tree.tokens[first : nodes.stop]
            rows = [row for row, node in enumerate(nodes) if node in wanted]
            started = time.perf_counter()
            found, keys, values = self._prefixes.model.read(self._cache, tokens, visible, rows)
            if len(nodes) == self._prefixes.width:
                self._prefixes.pace(time.perf_counter() - started)
            self._cache.append(tokens, keys[:, :, : len(nodes)], values[:, :, : len(nodes)])
            logits |= {nodes[row]: after for row, after in zip(rows, found, strict=True)}
            self._prefixes.unread = len(self.tree) - nodes.stop
            yield
        return logits
