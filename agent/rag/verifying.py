"""A local verifier. It reads one tree of all the drafts, and none of their passages."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from agent.engines.local_llm import LocalModel
from agent.engines.protocols import Job, outcome
from agent.models.grove import Grove
from agent.models.scoring import log_probability
from agent.models.tree import common_prefix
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
        tokenizer = self.llm.tokenizer
        chats = [wording.for_verifier(question, draft.rationale, draft.answer) for draft in drafts]
        texts = [tokenizer.prompt(chat) for chat in chats]
        asked = tokenizer.prompt(chats[0][:2])
        start = min(common_prefix(asked, text) for text in texts)  # of each draft
        grove = yield from Grove.after(self.llm.prefixes, asked[: start - 1])
        with grove:
            # A draft's n-th token is predicted after its n-th node, and "Yes" after its last.
            branches = [grove.tree.add(text[start - 1 :]) for text in texts]
            spans = [
                list(zip(nodes, text[start : len(tokenizer.unfinished(chat[:3]))], strict=False))
                for nodes, text, chat in zip(branches, texts, chats, strict=True)
            ]
            job.trace("read", {"by": "verifier", "tokens": grove.trunk + len(grove.tree)})
            wanted = {node for span in spans for node, _ in span} | {nodes[-1] for nodes in branches}
            logits = yield from grove.read(wanted)
        yes = tokenizer.encode(wording.yes)[0]
        return [
            replace(
                draft,
                consistency=Likelihood.of([log_probability(logits[node], token) for node, token in span]),
                reflection=log_probability(logits[nodes[-1]], yes),
            )
            for draft, span, nodes in zip(drafts, spans, branches, strict=True)
        ]
