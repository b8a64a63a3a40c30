"""Several continuations of one prefix, flattened so that one pass reads them all."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

PREFIX = -1  # the parent of the nodes that directly follow the cached prefix


class Tree:
    """Nodes are numbered in the order they were added, so a parent comes before its children."""

    def __init__(self, tokens: Iterable[int] = ()) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}
        self.add(tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Iterable[int], parent: int = PREFIX) -> list[int]:
        """Add a branch under `parent`, sharing the nodes already there, and return each token's node."""
        if not PREFIX <= parent < len(self):
            raise ValueError(f"The tree has no node {parent}")
        nodes = []
        for token in tokens:
            node = self._nodes.setdefault((parent, token), len(self))
            if node == len(self):
                self.tokens.append(token)
                self.parents.append(parent)
            nodes.append(node)
            parent = node
        return nodes

    def child(self, parent: int, token: int) -> int | None:
        return self._nodes.get((parent, token))

    def path(self, node: int) -> list[int]:
        """The nodes from the prefix down to `node`."""
        nodes = []
        while node != PREFIX:
            nodes.append(node)
            node = self.parents[node]
        return nodes[::-1]

    def visibility(self) -> NDArray[np.bool_]:
        """Row i marks what node i may attend to: itself and its ancestors."""
        visible = np.eye(len(self), dtype=np.bool_)
        for node, parent in enumerate(self.parents):
            if parent != PREFIX:
                visible[node] |= visible[parent]
        return visible


def common_prefix(first: Sequence[int], second: Sequence[int]) -> int:
    """The length of their common prefix."""
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
