"""The n-grams of the prompts that are being answered, and of what has been generated."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

DEPTH = 12
MOST_OUTPUT_NODES = 20_000
PROMPT_WEIGHT = 2  # a reply is likelier to repeat its own prompt than an earlier reply


class Node:
    __slots__ = ("children", "in_output", "in_prompt")

    def __init__(self) -> None:
        self.children: dict[int, Node] = {}
        self.in_prompt = 0
        self.in_output = 0

    @property
    def weight(self) -> int:
        return PROMPT_WEIGHT * self.in_prompt + self.in_output


class Trie:
    """A node counts the places where its n-gram occurs, so it never counts more than its parent."""

    def __init__(self, most_output_nodes: int = MOST_OUTPUT_NODES) -> None:
        self.root = Node()
        self._output_nodes = 0
        self._most_output_nodes = most_output_nodes

    @contextmanager
    def holding(self, prompt: Sequence[int], *phrases: Sequence[int]) -> Iterator[None]:
        """A prompt's n-grams count only for as long as its request lasts."""
        grams = [text[start : start + DEPTH] for text in (prompt, *phrases) for start in range(len(text))]
        for gram in grams:
            for node in self._path(gram):
                node.in_prompt += 1
        try:
            yield
        finally:
            for gram in grams:
                self._remove_from_prompt(gram)

    def add_output(self, tokens: Sequence[int]) -> None:
        """Count the n-grams that end in the last token, which has just been generated."""
        for length in range(1, min(DEPTH, len(tokens)) + 1):
            path = self._path(tokens[-length:])
            self._output_nodes += sum(not node.in_output for node in path)
            count = path[-1].in_output + 1
            for node in path:  # the n-gram may start in the prompt, whose own counts are removed later
                node.in_output = max(node.in_output, count)
        while self._output_nodes > self._most_output_nodes:
            self._output_nodes = self._age(self.root)

    def longest_match(self, tokens: Sequence[int]) -> tuple[int, dict[int, Node]]:
        """The length of the longest suffix that has a continuation in the trie, and the next tokens."""
        for length in range(min(DEPTH - 1, len(tokens)), 0, -1):
            node: Node | None = self.root
            for token in tokens[-length:]:
                node = node and node.children.get(token)
            if node and node.children:
                return length, node.children
        return 0, {}

    def _path(self, gram: Sequence[int]) -> list[Node]:
        node, path = self.root, []
        for token in gram:
            if token not in node.children:
                node.children[token] = Node()
            path.append(node := node.children[token])
        return path

    def _remove_from_prompt(self, gram: Sequence[int]) -> None:
        parent = self.root
        for token in gram:
            node = parent.children[token]
            node.in_prompt -= 1
            if not node.weight:
                del parent.children[token]
                return
            parent = node

    def _age(self, parent: Node) -> int:
        """Halve the output counts, drop the nodes that are left with none, and count those that stay."""
        staying = 0
        for token, node in list(parent.children.items()):
            node.in_output //= 2
            staying += bool(node.in_output) + self._age(node)
            if not node.weight:
                del parent.children[token]
        return staying
