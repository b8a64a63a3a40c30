"""What a local language model expects after the user's words so far: their end, or more words."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from agent.models.checkpoint import Floats
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tokenizer import ChatTokenizer

CLOSING_MARKS = ".?!。？！"
MOST_TOKENS = 6  # of a predicted ending
_KEPT_OUTLOOKS = 16


@dataclass(frozen=True)
class Outlook:
    end_probability: float  # that the message ends here, or with just a closing mark
    mark: str  # the likeliest way to close it
    token: int  # the likeliest way to go on
    token_probability: float


class Continuer:
    def __init__(self, prefixes: PrefixCache, tokenizer: ChatTokenizer) -> None:
        self._prefixes, self._tokenizer = prefixes, tokenizer
        # A mark that takes several tokens is one that this model hardly knows.
        marks = {tokens[0]: mark for mark in CLOSING_MARKS if len(tokens := tokenizer.encode(mark)) == 1}
        self._closers = {tokenizer.end_token: "", **marks}
        self._outlooks: dict[tuple[int, ...], Outlook] = {}  # the latest, so that asking again costs no pass

    def forget(self) -> None:
        self._outlooks.clear()

    def outlook(self, tokens: Sequence[int]) -> Generator[None, None, Outlook]:
        if known := self._outlooks.get(tuple(tokens)):
            return known
        cache = yield from self._prefixes.catch_up(tokens)
        return self.note(tokens, self._prefixes.model.step(cache, tokens[len(cache) :]))

    def note(self, tokens: Sequence[int], logits: Floats) -> Outlook:
        """`logits` follow `tokens`. A reply's first pass gives them too, which saves a pass."""
        chances = np.exp(logits - logits.max(), dtype=np.float64)
        chances /= chances.sum()
        closing = {mark: float(chances[token]) for token, mark in self._closers.items()}
        chances[[*self._closers, *self._tokenizer.stop_tokens]] = 0
        ending, mark = min(1.0, math.fsum(closing.values())), max(closing, key=closing.__getitem__)
        outlook = Outlook(ending, mark, int(chances.argmax()), float(chances.max()))
        self._outlooks = dict([*self._outlooks.items(), (tuple(tokens), outlook)][-_KEPT_OUTLOOKS:])
        return outlook

    def ending(self, tokens: Sequence[int], least: float) -> Generator[None, None, tuple[str, float] | None]:
        """The likeliest rest of the message, and its probability. It gives up once that is below `least`."""
        added: list[int] = []
        probability = 1.0
        while len(added) <= MOST_TOKENS and probability >= least:
            outlook = yield from self.outlook([*tokens, *added])
            if outlook.end_probability >= outlook.token_probability:
                return self._tokenizer.decode(added) + outlook.mark, probability * outlook.end_probability
            added.append(outlook.token)
            probability *= outlook.token_probability
            yield
        return None
