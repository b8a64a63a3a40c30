"""The keys and values of a prefix that has been read, and the one memory cap that all of them share.

Nothing here is locked: use a model and its caches from one thread at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from agent.errors import AgentError, Phrase
from agent.models.checkpoint import Architecture, Floats
from agent.models.llm.tree import Tree

# A cache's room (capacity) grows by this many tokens. A pass reads all the room, but growing it needs a copy.
ROOM_STEP = 64


class CacheFull(AgentError):
    pass


def bytes_per_token(model: Architecture) -> int:
    return 2 * model.layers * model.kv_heads * model.head_size * np.dtype(np.float64).itemsize


class CacheMemory:
    def __init__(self, cap: int) -> None:
        self.cap = cap
        self.caches: WeakSet[Cache] = WeakSet()
        # Releases a cache other than the given one. Returns whether there was one to release.
        self.evict: Callable[[Cache], bool] = lambda needed: False

    @property
    def used(self) -> int:
        return sum(cache.size for cache in self.caches)

    def make_room(self, size: int, needed: "Cache") -> None:
        while self.used + size > self.cap:
            if not self.evict(needed):
                raise CacheFull(
                    Phrase(
                        "The language model's caches need more than their %(megabytes)s MB: "
                        "release some, or raise the cap.",
                        megabytes=self.cap >> 20,
                    )
                )


@dataclass(frozen=True)
class LastPass:
    """A tree that was read after the prefix. Keys and values are [layers, kv_heads, nodes, size]."""

    tree: Tree
    keys: Floats
    values: Floats


class Cache:
    """The keys and values of a prefix. A pass does not lengthen it: the caller must `accept` a path."""

    def __init__(self, model: Architecture, memory: CacheMemory) -> None:
        self._model, self._memory = model, memory
        self.tokens: list[int] = []
        self.last_pass: LastPass | None = None
        self.room = 0
        # Keys are stored transposed, ready to be multiplied. Each layer has its own arrays, so that changing
        # the room never needs two copies of the whole cache.
        heads, size = model.kv_heads, model.head_size
        self.keys: list[NDArray[np.float64]] = [np.zeros((heads, size, 0))] * model.layers
        self.values: list[NDArray[np.float64]] = [np.zeros((heads, 0, size))] * model.layers
        memory.caches.add(self)

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def size(self) -> int:
        """In bytes."""
        waiting = self.last_pass.keys.nbytes + self.last_pass.values.nbytes if self.last_pass else 0
        return self.room * bytes_per_token(self._model) + waiting

    def accept(self, node: int) -> None:
        """Lengthen the prefix by the last pass's path to `node`, and forget the other branches."""
        if (last := self.last_pass) is None:
            raise ValueError("No tree has been read since this cache last changed")
        path = last.tree.path(node)
        self.append([last.tree.tokens[node] for node in path], last.keys[:, :, path], last.values[:, :, path])

    def append(self, tokens: list[int], keys: Floats, values: Floats) -> None:
        start, end = len(self), len(self) + len(tokens)
        self.reserve(end)
        for layer in range(self._model.layers):
            self.keys[layer][:, :, start:end] = keys[layer].swapaxes(1, 2)
            self.values[layer][:, start:end] = values[layer]
        self.tokens += tokens
        self.last_pass = None

    def truncate(self, length: int) -> None:
        self.tokens, self.last_pass = self._first(length), None
        if self.room > length + 3 * ROOM_STEP:
            self._copy(self, _rounded_up(length + 1))

    def fork(self, length: int | None = None) -> "Cache":
        """An independent copy of the first `length` tokens, or of all."""
        tokens = self._first(len(self) if length is None else length)
        room = _rounded_up(len(tokens) + 1)
        self._memory.make_room(room * bytes_per_token(self._model), needed=self)
        fork = Cache(self._model, self._memory)
        fork.tokens = tokens
        fork._copy(self, room)
        return fork

    def reserve(self, length: int) -> None:
        """Grow now, so that no copy is needed until the prefix is longer than `length`."""
        if length > self.room:
            room = _rounded_up(length)
            self._memory.make_room((room - self.room) * bytes_per_token(self._model), needed=self)
            self._copy(self, room)

    def release(self) -> None:
        """Give the memory back, which leaves an empty cache."""
        self.tokens, self.last_pass = [], None
        self._copy(self, 0)

    def _first(self, length: int) -> list[int]:
        if not 0 <= length <= len(self):
            raise ValueError(f"A cache of {len(self)} tokens has no first {length}")
        return self.tokens[:length]

    def _copy(self, source: "Cache", room: int) -> None:
        used, kv_heads, size = len(self), self._model.kv_heads, self._model.head_size
        for layer in range(self._model.layers):
            keys, values = np.zeros((kv_heads, size, room)), np.zeros((kv_heads, room, size))
            keys[:, :, :used] = source.keys[layer][:, :, :used]
            values[:, :used] = source.values[layer][:, :used]
            self.keys[layer], self.values[layer] = keys, values
        self.room = room


def _rounded_up(length: int) -> int:
    return length + -length % ROOM_STEP
