"""A language model that scores hypotheses in its own tokens, and reads only what is new in them.

Hypotheses are branches of one tree of tokens. If a new word changes how earlier ones are tokenised, the
branch starts from an earlier node. This is the paper's roll-back to the common prefix.
"""

import time
from collections.abc import Generator, Sequence
from functools import lru_cache

from agent.models.checkpoint import Floats
from agent.models.llm.growing_tree import GrowingTree
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.scoring import log_probability
from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree import common_prefix

MOST_NODES = 160  # then a new tree is started, since unused branches slow each pass and hold their logits

Tokens = tuple[int, ...]


def prompt_for(last_line: str = "", vocabulary: Sequence[str] = ()) -> str:
    """A prompt that shows the language model how the recogniser writes."""
    lines = ["A transcript in lower case, with no punctuation.", "B: well i think that i'll wait for him"]
    lines += [f"Words: {', '.join(vocabulary)}"] if vocabulary else []
    lines += [f"A: {last_line}"] if last_line else []
    return "\n".join([*lines, "B:"])


class Stopwatch:
    seconds = 0.0

    def timing(self, passes: Generator[None]) -> Generator[None]:
        """Time spent waiting between passes does not count."""
        while True:
            started, finished = time.perf_counter(), next(passes, True)
            self.seconds += time.perf_counter() - started
            if finished:
                return
            yield


class TreeScorer:
    """Scores the hypotheses of one search."""

    def __init__(
        self, prefixes: PrefixCache, tokenizer: ChatTokenizer, prompt: str, clock: Stopwatch
    ) -> None:
        self._prefixes, self._clock = prefixes, clock
        self._tokens = lru_cache(1024)(lambda text: tuple(tokenizer.encode(text and f" {text}")))
        self._prompt, self._ending = tokenizer.encode(prompt), tuple(tokenizer.encode("\n"))
        self._known: dict[Tokens, float] = {(): 0}
        self._growing_tree: GrowingTree | None = None
        self._trunk: Tokens = ()  # the hypotheses' common prefix. Its last token is the tree's root
        self._logits: dict[int, Floats] = {}

    def tokens_in(self, text: str) -> int:
        return len(self._tokens(text))

    def scores(self, texts: Sequence[str], *, ended: bool) -> Generator[None, None, list[float]]:
        wanted = [self._tokens(text) + (self._ending if ended else ()) for text in texts]
        yield from self._clock.timing(self._score_new(wanted))
        return [self._known[tokens] for tokens in wanted]

    def _score_new(self, wanted: list[Tokens]) -> Generator[None]:
        if not (new := [tokens for tokens in wanted if tokens not in self._known]):
            return
        growing = self._growing_tree
        leaves_trunk = any(tokens[: len(self._trunk)] != self._trunk for tokens in new)
        if not growing or len(growing.tree) > MOST_NODES or leaves_trunk:
            growing = yield from self._new_tree(wanted)
        self._growing_tree = None  # if this request is cancelled while reading, the next starts a new tree
        root, start, first = [*self._prompt, *self._trunk][-1], len(self._trunk), len(growing.tree)
        # A token is predicted by the node before it, so a hypothesis's last token need not be read yet.
        branches = [growing.tree.add([root, *tokens[start:-1]]) for tokens in new]
        self._logits |= yield from growing.read(range(first, len(growing.tree)))
        self._growing_tree = growing
        for tokens, nodes in zip(new, branches, strict=True):
            for place, node in enumerate(nodes, start):
                if (so_far := tokens[: place + 1]) not in self._known:
                    score = log_probability(self._logits[node], so_far[-1])
                    self._known[so_far] = self._known[so_far[:-1]] + score

    def _new_tree(self, wanted: list[Tokens]) -> Generator[None, None, GrowingTree]:
        self._growing_tree, self._logits = None, {}
        self._trunk = wanted[0][: min(common_prefix(wanted[0], tokens) for tokens in wanted)]
        while self._trunk not in self._known:
            self._trunk = self._trunk[:-1]
        return (yield from GrowingTree.after(self._prefixes, [*self._prompt, *self._trunk][:-1]))
