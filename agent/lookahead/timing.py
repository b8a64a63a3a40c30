"""One reply from the local model, with its passes counted and its decoding timed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from agent.lookahead.decoding import Pass, lookahead
from agent.lookahead.guessing import Guesser
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding, plain
from agent.models.llm.prefix_cache import PrefixCache


@dataclass(frozen=True)
class Timed:
    reply: list[int]
    tokens: int  # including the end token
    passes: int
    seconds: float


def timed_reply(
    prefixes: PrefixCache,
    costs: PassCosts,
    prompt: Sequence[int],
    decoding: Decoding,
    guesser: Guesser | None,
) -> Timed:
    """Decodes plainly if there is no guesser. Reading the prompt is not timed; putting it in the trie is."""
    for _ in plain(prefixes, prompt, Decoding(max_tokens=1)):
        pass
    made: list[Pass] = []
    started = time.perf_counter()
    steps = (
        lookahead(prefixes, prompt, decoding, guesser, costs, made.append)
        if guesser
        else plain(prefixes, prompt, decoding)
    )
    reply = [token for token in steps if token is not None]
    seconds = time.perf_counter() - started
    tokens = min(len(reply) + 1, decoding.end(len(prompt), prefixes.model.context) - len(prompt))
    return Timed(reply, tokens, len(made) if guesser else tokens, seconds)
