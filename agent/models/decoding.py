"""Plain greedy decoding: one pass for each token."""

from collections.abc import Container, Generator, Sequence

from agent.models.prefix_cache import PrefixCache


def greedy(
    prefixes: PrefixCache, prompt: Sequence[int], max_tokens: int, stop_tokens: Container[int]
) -> Generator[int | None]:
    """The reply's tokens. It yields after every pass: None for one that only read some of the prompt."""
    model, tokens = prefixes.model, list(prompt)
    with prefixes.running(tokens):
        for _ in range(max_tokens):
            cache = yield from prefixes.catch_up(tokens)
            token = int(model.step(cache, tokens[len(cache) :]).argmax())
            if token in stop_tokens:
                return
            tokens.append(token)
            yield token
            if len(tokens) > model.context:
                return
