"""A hosted model as drafter or verifier. A chat API tells the probabilities only of what the model writes."""

import asyncio
import math
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from agent.documents.passages import Passage
from agent.engines.protocols import Job
from agent.rag.drafts import LOWEST, Draft, Likelihood
from agent.rag.prompts import Wording
from agent.text.chat import Message

if TYPE_CHECKING:
    from agent.engines.hosted.openai_llm import OpenAIModel

T = TypeVar("T")


class HostedDrafter:
    def __init__(self, llm: "OpenAIModel") -> None:
        self.llm = llm

    async def drafts(
        self, question: str, subsets: Sequence[Sequence[Passage]], wording: Wording, job: Job, lookahead: bool
    ) -> list[Draft]:
        async def draft(subset: Sequence[Passage]) -> Draft:
            reply = await self.llm.complete(wording.for_drafter(question, subset, tuned=False))
            job.trace("read", {"by": "drafter", "tokens": reply.prompt_tokens})
            rationale, answer = wording.parts(reply.text)
            if not answer:
                return Draft()
            line = next((n for n, token in enumerate(reply.tokens) if "\n" in token.token), None)
            if line is None:
                return Draft(rationale, answer)
            scores = [max(token.logprob, LOWEST) for token in reply.tokens]
            return Draft(rationale, answer, Likelihood.of(scores[:line]), Likelihood.of(scores[line:]))

        return await _all_of(map(draft, subsets))


class HostedVerifier:
    """A chat API cannot score a given text, so this verifier gives no consistency score."""

    def __init__(self, llm: "OpenAIModel") -> None:
        self.llm = llm

    async def scored(self, question: str, drafts: Sequence[Draft], wording: Wording, job: Job) -> list[Draft]:
        def is_yes(text: str) -> bool:
            return text.strip(" \n*").casefold().startswith(wording.yes.strip().casefold())

        async def reflection(rationale: str, answer: str) -> float:
            claim = Message("assistant", wording.claim(rationale, answer))
            asking = Message("user", wording.reflecting.strip() + wording.yes_or_no)
            reply = await self.llm.complete([*wording.for_verifier(question), claim, asking])
            job.trace("read", {"by": "verifier", "tokens": reply.prompt_tokens})
            options = reply.tokens[0].top_logprobs if reply.tokens else None
            of_yes = sum(math.exp(option.logprob) for option in options or () if is_yes(option.token))
            chance = of_yes if options else is_yes(reply.text)
            return max(math.log(chance), LOWEST) if chance else LOWEST

        distinct = list(dict.fromkeys((draft.rationale, draft.answer) for draft in drafts))
        scores = dict(zip(distinct, await _all_of(reflection(*both) for both in distinct), strict=True))
        return [replace(draft, reflection=scores[draft.rationale, draft.answer]) for draft in drafts]


async def _all_of(requests: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Runs the requests together. The first failure cancels the others, and is raised unwrapped."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(request) for request in requests]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
