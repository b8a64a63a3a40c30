"""What a lesson shows of Lookahead's trie before a pass. docs/scenarios.md has the fields."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from agent.lookahead.trie import Node, Trie

SHOWN_TOKENS = 60  # of the prompt, and of the reply
SHOWN_DEPTH = 4  # below the match
SHOWN_FORKS = 4

Spell = Callable[[int], str]


def view_of(trie: Trie, tokens: Sequence[int], prompt_length: int, spell: Spell) -> dict[str, Any]:
    """The path that the last tokens match, two other paths, and the text that all of them come from."""
    length, followers = trie.longest_match(tokens)
    match = list(tokens[len(tokens) - length :])
    others = {token: node for token, node in trie.root.children.items() if [token] != match[:1]}
    from_prompt = [token for token in _commonest(others) if others[token].in_prompt]
    from_reply = [token for token in others if not others[token].in_prompt]
    paths = [_branch(token, others[token], 3, 1, spell) for token in (*from_prompt[:1], *from_reply[:1])]
    starts = [start for start in range(len(tokens)) if list(tokens[start : start + length]) == match]
    marked = {start + offset for start in starts for offset in range(length)}

    def pieces(start: int, end: int) -> list[dict[str, Any]]:
        places = range(start, end)[-SHOWN_TOKENS:]
        return [
            {"text": _joined(spell(tokens[place]) for place in group), "marked": is_marked}
            for is_marked, group in groupby(places, marked.__contains__)
        ]

    return {
        "match": _joined(map(spell, match)).strip(),
        "trie": {
            "matched": list(map(spell, match)),
            "followers": _branches(followers, SHOWN_DEPTH, SHOWN_FORKS, spell),
            "others": paths,
            "more": len(others) - len(paths),
            "prompt": pieces(0, prompt_length),
            "reply": pieces(prompt_length, len(tokens)),
        },
    }


def _commonest(nodes: dict[int, Node]) -> list[int]:
    return sorted(nodes, key=lambda token: -nodes[token].weight)


def _branches(nodes: dict[int, Node], depth: int, forks: int, spell: Spell) -> list[dict[str, Any]]:
    shown = _commonest(nodes)[:forks] if depth else []
    return [_branch(token, nodes[token], depth, forks, spell) for token in shown]


def _branch(token: int, node: Node, depth: int, forks: int, spell: Spell) -> dict[str, Any]:
    below = _branches(node.children, depth - 1, forks, spell)
    return {
        "text": spell(token),
        "count": node.weight,
        "next": below,
        "deeper": bool(node.children and not below),
    }


def _joined(words: Iterable[str]) -> str:
    """Chinese characters and punctuation take no space before them."""
    return "".join(f" {word}" if word.isascii() and word[0].isalnum() else word for word in words)
