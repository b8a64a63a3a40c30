"""Remembers what the model has read, so that a request reads only its new tokens.

No request owns a cache. Before each pass it asks for the one that shares most with its tokens. So a request
can be overtaken or cancelled between any two passes, and an evicted cache costs only the time to read it
again.
"""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

from agent.models.llm.kv_cache import Cache, CacheFull
from agent.models.llm.tree import common_prefix
from agent.models.llm.tree_model import PassStopped, TreeModel

MAX_CACHES = 4
PASS_SECONDS = 0.1  # how long urgent work may have to wait for a pass of prefill
PASS_WIDTHS = range(8, 65, 4)
LAST_PASS = 16  # tokens. The end of a turn fits in one pass, also on a slow machine
CHEAP_TAIL = 96  # tokens. A tail this short, such as a discarded draft, is overwritten and not kept


class PrefixCache:
    def __init__(self, model: TreeModel) -> None:
        self.model = model
        self.width = 16  # tokens in a pass of prefill. It adapts to the machine, and changes no logit
        self.unread = 0  # how many tokens the request of the latest prefill pass has left to read
        self._caches: list[Cache] = []  # the least recently used first
        self._running: dict[object, Sequence[int]] = {}
        model.memory.evict = self._evict

    @contextmanager
    def running(self, tokens: Sequence[int]) -> Iterator[None]:
        """Keep other requests from overwriting the cache of `tokens`, a list that may grow meanwhile."""
        request = object()
        self._running[request] = tokens
        try:
            yield
        finally:
            del self._running[request]

    def catch_up(self, tokens: Sequence[int]) -> Generator[None, None, Cache]:
        """Prefill, yielding after each pass, until one more pass would finish `tokens`.

        That pass, of at least one token, is left to the caller, who may use the cache until it next yields.
        """
        with self.running(tokens):
            while len(tokens) - len(cache := self._closest(tokens)) > max(self.width, LAST_PASS):
                started = time.perf_counter()
                with suppress(PassStopped):
                    self.model.prefill(cache, tokens[len(cache) : len(cache) + self.width])
                    self.pace(time.perf_counter() - started)
                self.unread = len(tokens) - len(cache)
                yield
        return cache

    def pace(self, seconds: float) -> None:
        """Adapts `width`, given that a pass of that width has just taken `seconds`."""
        affordable = self.width * PASS_SECONDS / seconds
        self.width = min(PASS_WIDTHS, key=lambda width: abs(width - affordable))

    def holds(self, tokens: Sequence[int]) -> bool:
        return any(common_prefix(cache.tokens, tokens) == len(tokens) for cache in self._caches)

    def forget_after(self, tokens: Sequence[int]) -> None:
        for cache in self._caches:
            if common_prefix(cache.tokens, tokens) == len(tokens):
                cache.truncate(len(tokens))

    def _closest(self, tokens: Sequence[int]) -> Cache:
        """A cache of as much of `tokens` as has been read before, but never the last token."""
        wanted = tokens[:-1]
        if not self._caches:
            self._caches.append(self.model.new_cache())
        cache = max(self._caches, key=lambda cache: (common_prefix(cache.tokens, wanted), -len(cache)))
        shared = common_prefix(cache.tokens, wanted)
        self._caches.remove(cache)
        self._caches.append(cache)
        if self._worth_keeping(cache, shared, tokens):
            with suppress(CacheFull):  # then there is no choice but to overwrite it
                cache = cache.fork(shared)
                self._caches.append(cache)
        if len(self._caches) > MAX_CACHES:
            self._evict(needed=cache)
        cache.truncate(shared)
        return cache

    def _worth_keeping(self, cache: Cache, shared: int, tokens: Sequence[int]) -> bool:
        others = (other for other in self._running.values() if other is not tokens)
        wanted_by_others = any(common_prefix(cache.tokens, other) > shared for other in others)
        return wanted_by_others or len(cache) - shared > CHEAP_TAIL

    def _evict(self, needed: Cache) -> bool:
        oldest = next((cache for cache in self._caches if cache is not needed), None)
        if oldest is not None:
            self._caches.remove(oldest)
            oldest.release()
        return oldest is not None
