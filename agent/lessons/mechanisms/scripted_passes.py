"""The real Lookahead, on a scripted model whose tokens are words and which always says one reply."""

import re
from collections.abc import Container, Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import islice
from typing import Any, NamedTuple, Self, cast

import numpy as np

from agent.lessons.mechanisms.scenario import Guessing, Timing
from agent.lessons.mechanisms.trie_view import Spell, view_of
from agent.lookahead.decoding import Pass, lookahead
from agent.lookahead.guessing import MOST_GUESSES, GuessedToken, Guesser
from agent.lookahead.tracing import describe
from agent.lookahead.trie import DEPTH
from agent.models.checkpoint import Floats
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree import Tree

END = 0
_TOKEN = re.compile(r"\s*(?:[A-Za-z0-9']+|\S)")


class ScriptedPass(NamedTuple):
    cost_ms: int
    words: list[str]
    trace: dict[str, Any]
    last: bool


class _ShownGuesser(Guesser):
    """Notes what the trie holds at each guess. A `length` replaces the cut by cost, as in the paper."""

    def __init__(self, length: int | None, spell: Spell) -> None:
        super().__init__()
        self.length, self._spell = length, spell
        self.prompt_length = 0
        self.view: dict[str, Any] = {}

    def guess(
        self, tokens: Sequence[int], costs: Sequence[float], deepest: int, stop_tokens: Container[int]
    ) -> list[GuessedToken]:
        self.view = view_of(self.trie, tokens, self.prompt_length, self._spell)
        if self.length is None:
            return super().guess(tokens, costs, deepest, stop_tokens)
        self._odds = dict.fromkeys(self._odds, 0.99)  # trust every match, but take shallow guesses first
        candidates = self._likeliest_first(tuple(tokens[-DEPTH:]), self.length, stop_tokens)
        return list(islice(candidates, MOST_GUESSES))


class ScriptedWriter:
    """Each conversation has its own, because the trie keeps words from earlier replies."""

    def __init__(self, timing: Timing, guessing: Guessing | None) -> None:
        self._timing = timing
        self._shown = _ShownGuesser(guessing.guess_length, self._spell) if guessing else None
        self._guesser = self._shown or Guesser()
        self._ids = {"∎": END}
        self._words = ["∎"]

    def passes(self, prompt: str, reply: str, *, guessing: bool) -> Generator[ScriptedPass]:
        words, script = _TOKEN.findall(reply), [*self._encode(reply), END]
        plain = (Pass([], [], token) for token in script)
        read = self._encode(prompt) or [END]
        with closing(self._guessed(read, script) if guessing else plain) as passes:
            while True:
                if self._shown:  # another request may have run since the last pass
                    self._shown.prompt_length, self._shown.view = len(read), {}
                if (made := next(passes, None)) is None:
                    return
                added, words = words[: len(made.accepted) + 1], words[len(made.accepted) + 1 :]
                trace = describe(made, self._spell) | (
                    self._explained(made, self._shown) if self._shown else {}
                )
                yield ScriptedPass(self._cost_ms(len(made.guesses)), added, trace, made.generated == END)

    def _explained(self, made: Pass, shown: _ShownGuesser) -> dict[str, Any]:
        parents = {guess.path[:-1] for guess in made.guesses}
        return {
            **shown.view,
            "guessed": len(made.guesses),
            "accepted": len(made.accepted),
            "branches": sum(guess.path not in parents for guess in made.guesses),
            "last": made.generated == END,
            "by_cost": shown.length is None,
            "pass_ms": self._timing.pass_ms,
            "guess_ms": self._timing.guess_ms,
            "cost_ms": self._cost_ms(len(made.guesses)),
        }

    def _guessed(self, prompt: list[int], script: list[int]) -> Generator[Pass]:
        model = cast(PrefixCache, _ScriptedModel(prompt, script, len(self._ids)))
        costs = PassCosts({1 + n: max(self._cost_ms(n), 1) for n in (0, MOST_GUESSES)})
        made: list[Pass] = []
        room = MOST_GUESSES if self._shown else 0  # so that guesses can run past the reply's end
        decoding = Decoding(len(script) + room, {END})
        with closing(lookahead(model, prompt, decoding, self._guesser, costs, made.append)) as steps:
            for _ in steps:
                if made:
                    yield made.pop()
        yield from made

    def _cost_ms(self, guesses: int) -> int:
        return self._timing.pass_ms + guesses * self._timing.guess_ms

    def _encode(self, text: str) -> list[int]:
        words = (word.strip().replace("∎", "■") for word in _TOKEN.findall(text))
        tokens = [self._ids.setdefault(word, len(self._ids)) for word in words]
        self._words = list(self._ids)
        return tokens

    def _spell(self, token: int) -> str:
        return self._words[token]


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
            logits[node, self._script[min(place, len(self._script) - 1)]] = 1
        return logits

    def accept(self, _node: int) -> None:
        """There is no cache to update."""
