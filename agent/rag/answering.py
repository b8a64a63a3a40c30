"""Speculative RAG from top to bottom, and the standard RAG that it is measured against."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Protocol

from agent.documents.index import Found, Index
from agent.documents.passages import Passage
from agent.engines.protocols import Chat, Job, LanguageModel, Worker, outcome
from agent.models.embedder import Embedder
from agent.rag.drafts import Draft, finalists
from agent.rag.embedding import embedded
from agent.rag.extracting import ExtractiveDrafter
from agent.rag.findings import Findings
from agent.rag.prompts import Wording
from agent.rag.reranking import Rerankers
from agent.rag.subsets import clusters_of, sample
from agent.text.words import LANGUAGES, is_mostly_chinese


class AnswerDrafter(Protocol):
    async def drafts(
        self, question: str, subsets: Sequence[Sequence[Passage]], wording: Wording, job: Job, lookahead: bool
    ) -> list[Draft]:
        """Writes one draft from each subset."""


class Verifier(Protocol):
    async def scored(self, question: str, drafts: Sequence[Draft], wording: Wording, job: Job) -> list[Draft]:
        """The same drafts, with the verifier's scores."""


@dataclass(frozen=True)
class Effort:
    passages: int
    drafts: int
    finalists: int  # how many different answers the verifier scores


FULL = Effort(passages=10, drafts=5, finalists=2)
LIVE = Effort(passages=6, drafts=3, finalists=3)


@dataclass(frozen=True)
class Rag:
    embedder: Embedder
    worker: Worker
    drafter: AnswerDrafter | ExtractiveDrafter
    verifier: Verifier
    reader: LanguageModel  # the verifier's model, which in standard RAG reads all the passages itself
    rerankers: Rerankers | None = None  # the extractive drafter needs them

    def speaks(self, language: str) -> bool:
        """Whether the verifier's model does."""
        return language in getattr(self.reader, "languages", LANGUAGES)

    async def search(self, question: str, index: Index, count: int, job: Job) -> list[Found]:
        (vector,) = await embedded(self.embedder, self.worker, [question], job)
        found = index.search(question, vector, count)
        return [replace(each, passage=_with_sequel(each.passage, index)) for each in found]

    async def retrieve(self, question: str, index: Index, count: int, job: Job) -> list[Passage]:
        """The best `count` passages, or none if even the best is not relevant."""
        found = await self.search(question, index, count, job)
        return [each.passage for each in found] if any(each.is_relevant for each in found) else []

    def is_worth_drafting(self, found: Sequence[Found]) -> bool:
        """The extractive drafter knows when to decline. Others would answer from any passage."""
        return isinstance(self.drafter, ExtractiveDrafter) or any(each.is_relevant for each in found)

    async def speculative(
        self,
        question: str,
        passages: list[Passage],
        effort: Effort,
        wording: Wording,
        job: Job,
        lookahead: bool,
    ) -> Findings:
        found = Findings("speculative", passages, asked=question)
        if not passages:
            return found
        if self.rerankers:
            ranked = await outcome(self.worker, self.rerankers.ranked(question, passages), job)
            found.passages = [passage for passage, _ in ranked]
            found.relevance = [judged.logit for _, judged in ranked]
            vectors = [judged.vector for _, judged in ranked]
        else:
            with_question = [f"{question} {passage.text}" for passage in passages]
            vectors = await embedded(self.embedder, self.worker, with_question, job)
        found.clusters = clusters_of(vectors)
        found.subsets = sample(found.clusters, effort.drafts)
        found.trace(job)

        if isinstance(self.drafter, ExtractiveDrafter):
            found.drafts = await outcome(self.worker, self.drafter.extract(question, found, job), job)
        else:
            subsets = [[found.passages[rank] for rank in subset] for subset in found.subsets]
            found.take(await self.drafter.drafts(question, subsets, wording, job, lookahead))
        found.trace(job)

        places = finalists(found.drafts, effort.finalists)
        chosen = [found.drafts[place] for place in places]
        texts = [question, *(draft.rationale for draft in chosen)]
        if chosen and self.speaks("zh" if any(map(is_mostly_chinese, texts)) else "en"):
            scored = await self.verifier.scored(question, chosen, wording, job)
            for place, draft in zip(places, scored, strict=True):
                found.drafts[place] = draft
        found.pick()
        return found

    async def standard(
        self, question: str, passages: list[Passage], wording: Wording, job: Job, lookahead: bool
    ) -> AsyncGenerator[str]:
        chat = Chat(tuple(wording.for_reader(question, passages)), max_tokens=64, lookahead=lookahead)
        async with aclosing(self.reader.generate(chat, job)) as pieces:
            async for piece in pieces:
                if isinstance(piece, str):  # ignore tool calls: no tool was offered
                    yield piece


def _with_sequel(passage: Passage, index: Index) -> Passage:
    """A passage that ends in a colon only announces the answer, so the next one is joined to it."""
    if passage.text.endswith((":", "：")):
        for sequel in index.passages[index.passages.index(passage) + 1 :][:1]:
            if (sequel.source, sequel.title) == (passage.source, passage.title):
                return replace(passage, text=f"{passage.text} {sequel.text}")
    return passage
