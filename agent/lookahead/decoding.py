"""Verify and accept: one pass checks a whole tree of guesses.

Every token of the output is the model's own choice, from the logits that plain decoding would have seen.
A right guess only lets one pass yield more tokens. So the trie changes the speed, and never the output.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from agent.lookahead.guessing import MOST_GUESSES, GuessedToken, Guesser
from agent.lookahead.repair import rest_of
from agent.models.checkpoint import Floats
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree import Tree
from agent.models.llm.tree_model import PassStopped


@dataclass(frozen=True)
class Pass:
    guesses: list[GuessedToken]
    accepted: list[int]
    generated: int  # the model's choice after those, which costs nothing more


def lookahead(
    prefixes: PrefixCache,
    prompt: Sequence[int],
    decoding: Decoding,
    guesser: Guesser | None,
    costs: PassCosts,
    on_pass: Callable[[Pass], None] = lambda made: None,
    phrases: Sequence[Sequence[int]] = (),
    earlier: Sequence[int] = (),
    peek: tuple[int, Callable[[Floats], object]] | None = None,
) -> Generator[int | None]:
    """The same tokens as `plain`, in fewer passes. Like `plain`, it yields None while it reads the prompt.

    The guesser's guesses come from the prompt, from past replies and from `phrases`.
    `earlier` is a reply to repair, which is one more branch of the tree.
    `peek` asks for the logits after that many tokens of the prompt, if the first pass reads the last of them.
    """
    model, tokens, choose = prefixes.model, list(prompt), decoding.chooser(prompt)
    end = decoding.end(len(prompt), model.context)
    with prefixes.running(tokens), guesser.trie.holding(prompt, *phrases) if guesser else nullcontext():
        while len(tokens) < end:
            cache = yield from prefixes.catch_up(tokens)
            tree = Tree(tokens[len(cache) :])
            root = node = len(tree) - 1
            deepest = end - len(tokens) - 1
            guesses = rest_of(earlier, tokens[len(prompt) :], deepest)
            if guesser:
                cost_of, taken = costs.adding(len(tree), MOST_GUESSES), {guess.path for guess in guesses}
                more = guesser.guess(tokens, cost_of, deepest, decoding.stop_tokens)
                guesses += [guess for guess in more if guess.path not in taken]
            for guess in guesses:
                tree.add(guess.path, parent=root)
            peeked = [peek[0] - 1 - len(cache)] if peek and peek[0] > len(cache) else []
            try:
                logits = model.forward(cache, tree, rows=[*range(root, len(tree)), *peeked])
            except PassStopped:
                yield None
                continue
            if peek and peeked:
                peek[1](logits[-1])

            accepted: list[int] = []
            while (token := choose(logits[node - root])) not in decoding.stop_tokens:
                if (child := tree.child(node, token)) is None:
                    break
                accepted.append(token)
                node = child
            cache.accept(node)  # and forget the other branches
            on_pass(Pass(guesses, accepted, token))

            for chosen in (*accepted, token):
                tokens.append(chosen)
                if guesser:
                    guesser.learn(tokens)
                if chosen in decoding.stop_tokens:
                    return
                yield chosen
