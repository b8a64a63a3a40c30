"""A local drafter. Every pass advances all the drafts, each with Lookahead's guesses at what it quotes."""

import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from agent.documents.passages import Passage
from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Job, Worker, outcome
from agent.lookahead.guessing import Guesser
from agent.models.checkpoint import Floats
from agent.models.llm import adapter
from agent.models.llm.growing_tree import GrowingTree
from agent.models.llm.scoring import log_probability
from agent.models.llm.tree import common_prefix
from agent.models.progress import OnProgress, ignore_progress
from agent.rag.drafts import Draft, Likelihood
from agent.rag.prompts import Wording

BUILT_IN = Path(__file__).with_name("drafter")
MOST_TOKENS = 110
LEAST_CHANCE = 0.25  # of starting a rationale. Below it, the draft has no answer
RATIONALE_WORDS = 10  # then it is cut off, since both the drafter and the verifier spend time on each word
ANSWER_WORDS = 22  # then the answer stops at the end of its clause
MOST_GUESSES = 10
QUOTING_ODDS = (0.5, 0.8, *[0.92] * 9)  # higher than in a chat, because a draft mostly copies its passages


@dataclass
class _Branch:
    tokens: list[int]  # the prompt, then the draft
    node: int  # of the last token
    guesser: Guesser = field(default_factory=lambda: Guesser(odds=QUOTING_ODDS))
    log_probabilities: list[float] = field(default_factory=list)  # of the draft's tokens
    growing: bool = True

    @property
    def draft(self) -> list[int]:
        return self.tokens[len(self.tokens) - len(self.log_probabilities) :]


class LocalDrafter:
    def __init__(self, llm: LocalModel, *, tuned: bool) -> None:
        """A drafter that is not tuned is shown examples."""
        self.llm, self._tuned = llm, tuned

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> "LocalDrafter":
        """`source` is a model, or the folder of an adapter that `train_drafter` made."""
        return cls(LocalModel.load(source, worker, on_progress), tuned=adapter.base_of(source) is not None)

    async def drafts(
        self, question: str, subsets: Sequence[Sequence[Passage]], wording: Wording, job: Job, lookahead: bool
    ) -> list[Draft]:
        messages = (wording.for_drafter(question, subset, tuned=self._tuned) for subset in subsets)
        prompts = [self.llm.tokenizer.prompt(each) for each in messages]
        return await outcome(self.llm.worker, self._write(prompts, wording, job, lookahead), job)

    def _write(
        self, prompts: list[list[int]], wording: Wording, job: Job, lookahead: bool
    ) -> Generator[None, None, list[Draft]]:
        trunk = min(common_prefix(prompts[0], prompt[:-1]) for prompt in prompts)
        shared = yield from GrowingTree.after(self.llm.prefixes, prompts[0][:trunk])
        with shared, ExitStack() as held:
            branches = [_Branch(prompt, shared.tree.add(prompt[trunk:])[-1]) for prompt in prompts]
            job.trace("read", {"by": "drafter", "tokens": trunk + len(shared.tree)})
            logits = yield from shared.read({branch.node for branch in branches})

            opening = self.llm.tokenizer.encode(wording.because)
            for branch in branches:
                branch.growing = log_probability(logits[branch.node], opening[0]) > math.log(LEAST_CHANCE)
                if branch.growing and lookahead:
                    held.enter_context(branch.guesser.trie.holding(branch.tokens[trunk:]))
            while growing := [branch for branch in branches if branch.growing]:
                first_new = len(shared.tree)
                for branch in growing:
                    self._advance(branch, shared, logits, opening)
                still = [branch for branch in growing if branch.growing]
                for branch in still if lookahead else ():
                    self._guess(branch, shared, others=len(still) - 1)
                logits = yield from shared.read(range(first_new, len(shared.tree)))
        return [self._draft_of(branch, wording) for branch in branches]

    def _advance(
        self, branch: _Branch, shared: GrowingTree, logits: dict[int, Floats], opening: list[int]
    ) -> None:
        """Take the model's choices for as long as they were guessed, and one more."""
        while (after := logits.get(branch.node)) is not None:
            written = len(branch.log_probabilities)
            if written < len(opening):
                token: int | None = opening[written]
            else:
                token = self._within_length(branch, int(after.argmax()))
            if token is None:
                branch.growing = False
                return
            branch.tokens.append(token)
            branch.log_probabilities.append(log_probability(after, token))
            branch.guesser.learn(branch.tokens)
            (branch.node,) = shared.tree.add([token], branch.node)

    def _within_length(self, branch: _Branch, token: int) -> int | None:
        """The model's token, or a newline if the rationale must end here, or None if the draft must."""
        tokenizer = self.llm.tokenizer
        lines, text = tokenizer.decode(branch.draft).split("\n"), tokenizer.decode([token])
        in_answer, words = len(lines) > 1, len(lines[-1].split()) - 1  # without the label
        if token in tokenizer.stop_tokens or (in_answer and "\n" in text) or len(branch.draft) == MOST_TOKENS:
            return None
        if not text.startswith(" ") or words < (ANSWER_WORDS if in_answer else RATIONALE_WORDS):
            return token
        if not in_answer:
            return tokenizer.encode("\n")[0]
        if tokenizer.decode(branch.tokens[-1:]) not in (",", ";", ":"):
            return token
        del branch.tokens[-1], branch.log_probabilities[-1]
        return None

    def _guess(self, branch: _Branch, shared: GrowingTree, others: int) -> None:
        """Adds guesses to the tree. A rejected one stays there, but no later token attends to it."""
        # A draft's cost is its share of a pass with one token for each draft, plus what its own guesses add.
        by_width = self.llm.costs.adding(1, others + MOST_GUESSES)[others:]
        costs = [cost - by_width[0] * others / (others + 1) for cost in by_width]
        for guess in branch.guesser.guess(branch.tokens, costs, MOST_GUESSES, self.llm.tokenizer.stop_tokens):
            shared.tree.add(guess.path, branch.node)

    def _draft_of(self, branch: _Branch, wording: Wording) -> Draft:
        tokenizer, scores = self.llm.tokenizer, branch.log_probabilities
        rationale, answer = wording.parts(tokenizer.decode(branch.draft))
        if not answer:
            return Draft()
        line = next((n for n, token in enumerate(branch.draft) if "\n" in tokenizer.decode([token])), 0)
        return Draft(rationale, answer, Likelihood.of(scores[:line]), Likelihood.of(scores[line:]))
