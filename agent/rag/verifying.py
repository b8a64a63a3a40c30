"""A local verifier. It reads one tree of all the drafts, and none of their passages."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Job, outcome
from agent.models.llm.growing_tree import GrowingTree
from agent.models.llm.scoring import log_probability
from agent.rag.drafts import Draft, Likelihood
from agent.rag.prompts import Wording


class LocalVerifier:
    def __init__(self, llm: LocalModel) -> None:
        self.llm = llm

    async def scored(self, question: str, drafts: Sequence[Draft], wording: Wording, job: Job) -> list[Draft]:
        return await outcome(self.llm.worker, self._score(question, drafts, wording, job), job)

    def _score(
        self, question: str, drafts: Sequence[Draft], wording: Wording, job: Job
    ) -> Generator[None, None, list[Draft]]:
        tokenizer, chat = self.llm.tokenizer, wording.for_verifier(question)
        asked = tokenizer.prompt(chat)
        claims = [tokenizer.encode(wording.claim(draft.rationale, draft.answer)) for draft in drafts]
        reflecting, yes = tokenizer.encode(wording.reflecting), tokenizer.encode(wording.yes)[0]
        shared = yield from GrowingTree.after(self.llm.prefixes, asked[:-1])
        with shared:
            # A claim's n-th token is predicted after its n-th node, and "Yes" after the last.
            branches = [shared.tree.add([asked[-1], *claim, *reflecting]) for claim in claims]
            job.trace("read", {"by": "verifier", "tokens": shared.trunk + len(shared.tree)})
            wanted = {node for nodes in branches for node in (*nodes[: -1 - len(reflecting)], nodes[-1])}
            logits = yield from shared.read(wanted)

        def scored(draft: Draft, claim: list[int], nodes: list[int]) -> Draft:
            each = [log_probability(logits[nodes[place]], token) for place, token in enumerate(claim)]
            reflection = log_probability(logits[nodes[-1]], yes)
            return replace(draft, consistency=Likelihood.of(each), reflection=reflection)

        return list(map(scored, drafts, claims, branches))
