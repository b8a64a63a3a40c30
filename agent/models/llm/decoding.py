"""How tokens are chosen and when they stop, and plain decoding: one pass for each token."""

from collections.abc import Callable, Container, Generator, Sequence
from dataclasses import dataclass

import numpy as np

from agent.models.checkpoint import Floats
from agent.models.llm.prefix_cache import PrefixCache


@dataclass(frozen=True)
class Decoding:
    max_tokens: int
    stop_tokens: Container[int] = ()
    temperature: float = 0  # 0 is greedy
    top_p: float = 1
    seed: int = 0
    repetition_penalty: float = 1  # above 1, the tokens of the prompt and the reply so far are less likely
    on_choice: Callable[[Floats, int], None] = lambda logits, token: None

    def end(self, prompt_length: int, context: int) -> int:
        """The most tokens of prompt and reply together. The last is never read, so it needs no context."""
        return min(prompt_length + self.max_tokens, max(context, prompt_length) + 1)

    def chooser(self, prompt: Sequence[int]) -> Callable[[Floats], int]:
        """Call it once for each token, in order: the n-th token takes the seed's n-th random number."""
        random = np.random.default_rng(self.seed)
        seen = set(prompt)

        def penalised(logits: Floats) -> Floats:
            if self.repetition_penalty == 1:
                return logits
            scores, repeats, penalty = logits.copy(), list(seen), self.repetition_penalty
            scores[repeats] *= np.where(scores[repeats] < 0, penalty, 1 / penalty)
            return scores

        def sample(logits: Floats) -> int:
            order = np.argsort(-logits, kind="stable")
            mass = np.cumsum(np.exp((logits[order].astype(np.float64) - logits.max()) / self.temperature))
            nucleus = mass[np.searchsorted(mass, self.top_p * mass[-1])]
            return int(order[np.searchsorted(mass, random.random() * nucleus)])

        def choose(logits: Floats) -> int:
            scores = penalised(logits)
            token = sample(scores) if self.temperature else int(scores.argmax())
            seen.add(token)
            self.on_choice(logits, token)
            return token

        return choose


def plain(prefixes: PrefixCache, prompt: Sequence[int], decoding: Decoding) -> Generator[int | None]:
    """The reply's tokens. It yields after every pass: None for one that only read some of the prompt."""
    model, tokens, choose = prefixes.model, list(prompt), decoding.chooser(prompt)
    with prefixes.running(tokens):
        while len(tokens) < decoding.end(len(prompt), model.context):
            cache = yield from prefixes.catch_up(tokens)
            token = choose(model.step(cache, tokens[len(cache) :]))
            if token in decoding.stop_tokens:
                return
            tokens.append(token)
            yield token
