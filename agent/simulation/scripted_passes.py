"""The real Lookahead, on a scripted model whose tokens are words and which always says one reply."""

import re
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any, NamedTuple, Self, cast

import numpy as np

from agent.lookahead.decoding import Pass, lookahead
from agent.lookahead.guessing import MOST_GUESSES, Guesser
from agent.lookahead.tracing import describe
from agent.models.checkpoint import Floats
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree import Tree
from agent.simulation.scenario import Timing

END = 0
_TOKEN = re.compile(r"\s*(?:[A-Za-z0-9']+|\S)")


class ScriptedPass(NamedTuple):
    cost_ms: int
    words: list[str]
    trace: dict[str, Any]
    last: bool


class ScriptedWriter:
    """Each conversation has its own, because the trie keeps words from earlier replies."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._guesser = Guesser()
        self._ids = {"∎": END}

    def passes(self, prompt: str, reply: str, *, guessing: bool) -> Generator[ScriptedPass]:
        words, script = _TOKEN.findall(reply), [*self._encode(reply), END]
        plain = (Pass([], [], token) for token in script)
        with closing(self._guessed(self._encode(prompt) or [END], script) if guessing else plain) as passes:
            for made in passes:
                added, words = words[: len(made.accepted) + 1], words[len(made.accepted) + 1 :]
                trace = describe(made, list(self._ids).__getitem__)
                yield ScriptedPass(self._cost_ms(len(made.guesses)), added, trace, made.generated == END)

    def _guessed(self, prompt: list[int], script: list[int]) -> Generator[Pass]:
        model = cast(PrefixCache, _ScriptedModel(prompt, script, len(self._ids)))
        costs = PassCosts({1 + n: max(self._cost_ms(n), 1) for n in (0, MOST_GUESSES)})
        made: list[Pass] = []
        with closing(
            lookahead(model, prompt, Decoding(len(script), {END}), self._guesser, costs, made.append)
        ) as steps:
            for _ in steps:
                if made:
                    yield made.pop()
        yield from made

    def _cost_ms(self, guesses: int) -> int:
        return self._timing.pass_ms + guesses * self._timing.guess_ms

    def _encode(self, text: str) -> list[int]:
        return [
            self._ids.setdefault(word.strip().replace("∎", "■"), len(self._ids))
            for word in _TOKEN.findall(text)
        ]


class _ScriptedModel:
    """Stands in for the prefix cache, the cache and the model, as far as `lookahead` uses them."""

    context = 10**6

    def __init__(self, prompt: list[int], script: list[int], vocabulary: int) -> None:
        self.model = self
        self._tokens: Sequence[int] = prompt
        self._prompt_length = len(prompt)
        self._script = script
        self._vocabulary = vocabulary

    def running(self, tokens: Sequence[int]) -> AbstractContextManager[None]:
        self._tokens = tokens
        return nullcontext()

    def catch_up(self, _tokens: Sequence[int]) -> Generator[None, None, Self]:
        yield
        return self

    def __len__(self) -> int:
        return len(self._tokens) - 1

    def forward(self, _cache: Self, tree: Tree, rows: Sequence[int]) -> Floats:
        logits = np.zeros((len(rows), self._vocabulary), np.float32)
        for node in rows:
            place = len(self) + len(tree.path(node)) - self._prompt_length
            logits[node, self._script[place]] = 1
        return logits

    def accept(self, _node: int) -> None:
        """There is no cache to update."""
