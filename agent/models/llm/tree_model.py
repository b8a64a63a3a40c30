"""The one model primitive: logits for a tree of tokens after a cached prefix.

A token's logits are the same, bit for bit, however it was reached: alone or in any tree, and after a prefix
read in any pieces. So a kept draft is exactly the reply that an ordinary request would have got.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.errors import AgentError, Phrase
from agent.models import store
from agent.models.checkpoint import Architecture, Floats
from agent.models.llm import adapter
from agent.models.llm.kv_cache import ROOM_STEP, Cache, CacheMemory, LastPass, bytes_per_token
from agent.models.llm.tree import Tree
from agent.models.onnx.sessions import open_session, run_options
from agent.models.progress import OnProgress, ignore_progress

FILES = ("config.json", "*.safetensors", "tokenizer.json", "tokenizer_config.json|chat_template.jinja")
CONTEXT = 2048
MEMORY_CAP = 448 << 20
_RECIPE = "tree-8bit-v2"


class ContextFull(AgentError):
    pass


class PassStopped(Exception):
    """The pass has changed nothing, so it can simply be run again."""


def converted_model(source: str, on_progress: OnProgress = ignore_progress) -> Path:
    """The folder to give to TreeModel and ChatTokenizer, downloaded and converted if need be."""
    base = adapter.base_of(source)

    def fill(fetched: Path, folder: Path) -> None:
        from agent.models.onnx.llama_graph import convert  # a warm start has no need to load onnx

        if base:
            convert(store.fetch(base, FILES, on_progress), folder, adapter=fetched)
        else:
            convert(fetched, folder)

    return store.converted(source, _RECIPE, adapter.FILES if base else FILES, fill, on_progress)


class TreeModel:
    def __init__(self, folder: Path, context: int = CONTEXT, memory_cap: int | None = None) -> None:
        """The default cap is MEMORY_CAP, or a little over one full context for a model that needs more."""
        self.architecture = Architecture.read(folder)
        self.context = min(context, self.architecture.positions)
        one_context = (self.context + 4 * ROOM_STEP) * bytes_per_token(self.architecture)
        self.memory = CacheMemory(max(MEMORY_CAP, one_context) if memory_cap is None else memory_cap)
        try:
            embeddings = np.memmap(folder / "embeddings.f16", np.float16, "r")
            self._embeddings = embeddings.reshape(self.architecture.vocabulary, -1)
            self._session = open_session(folder / "model.onnx")
        except Exception as error:  # the runtime's errors have no base class of their own
            raise AgentError(
                "The model in %(folder)s does not load: delete that folder.", folder=folder
            ) from error
        self._run = run_options()  # of the latest pass
        # The warm-up checks whether this machine's kernels round a single row differently.
        # If so, a single row is always padded to two.
        self._pads_lone_rows = False
        empty = Cache(self.architecture, CacheMemory(one_context))
        alone, in_pair = self.forward(empty, Tree([1])), self.forward(empty, Tree([1, 2]))
        self._pads_lone_rows = not np.array_equal(alone[0], in_pair[0])

    def new_cache(self) -> Cache:
        return Cache(self.architecture, self.memory)

    def stop_pass(self) -> None:
        """Call it from another thread. A pass that is running raises PassStopped."""
        self._run.terminate = True

    def forward(self, cache: Cache, tree: Tree, rows: Sequence[int] | None = None) -> Floats:
        """One pass. Returns the logits of the token after each node in `rows`, by default all nodes."""
        visible = np.hstack([np.ones((len(tree), len(cache)), np.bool_), tree.visibility()])
        logits, keys, values = self.read(
            cache, tree.tokens, visible, range(len(tree)) if rows is None else rows
        )
        cache.last_pass = LastPass(tree, keys, values)
        return logits

    def read(
        self, cache: Cache, tokens: Sequence[int], visible: NDArray[np.bool_], rows: Sequence[int]
    ) -> tuple[Floats, Floats, Floats]:
        """The pass itself: the logits after `rows`, and the tokens' keys and values.

        Each row of `visible` marks what a token attends to: first in the cache, then in `tokens`.
        """
        if not tokens or not all(0 <= token < self.architecture.vocabulary for token in tokens):
            raise ValueError("A pass needs at least one token, and only tokens of the model's vocabulary")
        positions = visible.sum(axis=1) - 1
        if positions.max() >= self.context:
            raise ContextFull(
                Phrase(
                    "%(count)s tokens do not fit in the language model's context of %(context)s: "
                    "shorten the text.",
                    count=positions.max() + 1,
                    context=self.context,
                )
            )
        self._run, cache.last_pass = run_options(), None
        cache.reserve(max(len(cache), 1))
        self.memory.make_room(len(tokens) * bytes_per_token(self.architecture) // 2, needed=cache)  # float32

        nodes = self._padded(range(len(tokens)))
        mask = np.full((len(nodes), cache.room + len(nodes)), -np.inf, np.float32)
        mask[:, : len(cache)][visible[nodes, : len(cache)]] = 0
        mask[:, cache.room : cache.room + len(tokens)][visible[nodes, len(cache) :]] = 0
        inputs = {
            "embedded": self._embeddings[list(tokens)][nodes].astype(np.float32),
            "positions": positions[None, nodes].astype(np.int64),
            "rows": np.array(self._padded(rows), np.int64),
            "room_and_width": np.array([cache.room, len(nodes)], np.int64),
            "mask": mask,
        }
        for layer in range(self.architecture.layers):
            inputs[f"keys{layer}"], inputs[f"values{layer}"] = cache.keys[layer], cache.values[layer]
        try:
            logits, keys, values = self._session.run(None, inputs, self._run)
        except Exception as error:
            if self._run.terminate:
                raise PassStopped from error
            raise
        by_layer = (self.architecture.layers, self.architecture.kv_heads, len(nodes), -1)
        return np.asarray(logits[: len(rows)]), keys.reshape(by_layer), values.reshape(by_layer)

    def prefill(self, cache: Cache, tokens: Sequence[int]) -> None:
        """Append `tokens` in one pass that computes no logits."""
        self.forward(cache, Tree(tokens), rows=[])
        cache.accept(len(tokens) - 1)

    def step(self, cache: Cache, tokens: Sequence[int]) -> Floats:
        """Append `tokens` in one pass, and return the logits of the token after them."""
        logits: Floats = self.forward(cache, Tree(tokens), rows=[len(tokens) - 1])[0]
        cache.accept(len(tokens) - 1)
        return logits

    def _padded(self, rows: Sequence[int]) -> list[int]:
        return list(rows) * (2 if self._pads_lone_rows and len(rows) == 1 else 1)
