"""A local drafter. Every pass advances all the drafts, each with Lookahead's guesses at what it quotes."""

import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from agent.documents.passages import Passage
from agent.engines.local_llm import LocalModel
from agent.engines.protocols import Job, Worker, outcome
from agent.lookahead.guessing import Guesser
from agent.models import adapter
from agent.models.checkpoint import Floats
from agent.models.grove import Grove
from agent.models.progress import OnProgress, ignore_progress
from agent.models.scoring import log_probability
from agent.models.tree import common_prefix
from agent.rag.drafts import Draft, Likelihood
from agent.rag.prompts import Wording

BUILT_IN = Path(__file__).with_name("drafter")
MOST_TOKENS = 110
MOST_GUESSES = 6
# Below this chance of opening a rationale, a draft declines. Under a half, since the verifier comes after.
LEAST_CHANCE = 0.25


@dataclass
class _Branch:
    tokens: list[int]  # the prompt, then the draft
    node: int  # of the last token
    guesser: Guesser = field(default_factory=Guesser)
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
        grove = yield from Grove.after(self.llm.prefixes, prompts[0][:trunk])
        with grove, ExitStack() as held:
            branches = [_Branch(prompt, grove.tree.add(prompt[trunk:])[-1]) for prompt in prompts]
            job.trace("read", {"by": "drafter", "tokens": trunk + len(grove.tree)})
            logits = yield from grove.read({branch.node for branch in branches})

            opening = self.llm.tokenizer.encode(wording.because)
            for branch in branches:
                branch.growing = log_probability(logits[branch.node], opening[0]) > math.log(LEAST_CHANCE)
                if branch.growing and lookahead:
                    held.enter_context(branch.guesser.trie.holding(branch.tokens[trunk:]))
            while growing := [branch for branch in branches if branch.growing]:
                first_new = len(grove.tree)
                for branch in growing:
                    self._advance(branch, grove, logits, opening)
                still = [branch for branch in growing if branch.growing]
                for branch in still if lookahead else ():
                    self._guess(branch, grove, others=len(still) - 1)
                logits = yield from grove.read(range(first_new, len(grove.tree)))
        return [self._draft_of(branch, wording) for branch in branches]

    def _advance(self, branch: _Branch, grove: Grove, logits: dict[int, Floats], opening: list[int]) -> None:
        """Take the model's choices for as long as they were guessed, and one more."""
        while (after := logits.get(branch.node)) is not None:
            written = len(branch.log_probabilities)
            token = opening[written] if written < len(opening) else int(after.argmax())
            second_line_ends = self.llm.tokenizer.decode([*branch.draft, token]).count("\n") > 1
            if token in self.llm.tokenizer.stop_tokens or second_line_ends or written == MOST_TOKENS:
                branch.growing = False
                return
            branch.tokens.append(token)
            branch.log_probabilities.append(log_probability(after, token))
            branch.guesser.learn(branch.tokens)
            (branch.node,) = grove.tree.add([token], branch.node)

    def _guess(self, branch: _Branch, grove: Grove, others: int) -> None:
        """A rejected guess stays in the grove, where nothing ever looks at it."""
        # The drafts share the fixed cost of the pass, so each has less of it to save.
        alone, *with_guesses = self.llm.costs.adding(1 + others, MOST_GUESSES)
        costs = [cost - alone * others / (others + 1) for cost in (alone, *with_guesses)]
        for guess in branch.guesser.guess(branch.tokens, costs, MOST_GUESSES, self.llm.tokenizer.stop_tokens):
            grove.tree.add(guess.path, branch.node)

    def _draft_of(self, branch: _Branch, wording: Wording) -> Draft:
        tokenizer, scores = self.llm.tokenizer, branch.log_probabilities
        rationale, answer = wording.parts(tokenizer.decode(branch.draft))
        if not answer:
            return Draft()
        line = next((n for n, token in enumerate(branch.draft) if "\n" in tokenizer.decode([token])), 0)
        return Draft(rationale, answer, Likelihood.of(scores[:line]), Likelihood.of(scores[line:]))
