"""RAG whose subsets are drawn by the real code. Each passage scripts the draft that it gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from pydantic import Field, ValidateAs, model_validator

from agent.errors import Phrase
from agent.lessons.mechanisms.scripted_rag import MOST_ITEMS, ScriptedPassage, ScriptedRag, Stage
from agent.rag.drafts import LOWEST, Draft, Likelihood, best_supported
from agent.rag.findings import Findings
from agent.rag.subsets import sample
from agent.text.fields import Model, Text, must_be, number, whole
from agent.text.validation import FieldError

STEP_MS = 10  # for clustering, drawing the subsets and picking, so that a lesson can stop at each

_Score = Annotated[float, number(1, lambda chance: math.log(chance) if chance else LOWEST)]


class _Quotation(Model):
    rationale: Text
    answer: Annotated[Text, Field(min_length=1)]
    retrieval: _Score
    draft: _Score
    consistency: _Score
    reflection: _Score


class _Passage(ScriptedPassage):
    gives: Annotated[_Quotation | None, ValidateAs(_Quotation, lambda quotation: quotation)] = None

    @model_validator(mode="after")
    def _is_quoted(self) -> Self:
        if self.gives and self.gives.rationale not in self.text:
            raise FieldError("gives", "rationale", cause=Phrase("must be a part of the passage's text"))
        if self.gives and self.gives.answer not in self.gives.rationale:
            raise FieldError("gives", "answer", cause=Phrase("must be a part of the rationale"))
        return self

    def as_draft(self, rank: int) -> Draft:
        if not (given := self.gives):
            return Draft()
        start = self.text.index(given.rationale)
        answer_start = start + given.rationale.index(given.answer)
        return Draft(
            given.rationale,
            given.answer,
            consistency=Likelihood(given.consistency),
            reflection=given.reflection,
            rank=rank,
            relevance=given.retrieval,
            of_span=given.draft,
            span=(answer_start, answer_start + len(given.answer)),
            quote=(start, start + len(given.rationale)),
        )


@dataclass
class SampledRag(ScriptedRag):
    given: list[Draft] = field(default_factory=list)  # by each passage
    count: int = 1  # of subsets

    def _speculative(self, found: Findings, asked: str, small_ms: int, large_ms: int) -> Iterator[Stage]:
        def stage(after_ms: int, name: str) -> Stage:
            favourite = best_supported(found.drafts)
            answers = {
                "favourite": "" if favourite is None else found.drafts[favourite].answer,
                "answer": "" if found.winner is None else found.drafts[found.winner].answer,
            }
            return Stage(after_ms, "rag", found.describe() | answers | {"stage": name})

        found.asked = asked
        yield stage(0, "retrieved")
        found.clusters = self.clusters
        yield stage(STEP_MS, "clustered")
        found.subsets = sample(self.clusters, self.count)
        yield stage(now_ms := 2 * STEP_MS, "sampled")

        drafts = [self._best_of(subset) for subset in found.subsets]
        read, written = self._words(found.subsets, drafts)
        yield Stage(now_ms, "read", {"by": "drafter", "tokens": read})
        found.drafts = [replace(draft, consistency=None, reflection=None) for draft in drafts]
        yield stage(now_ms := now_ms + small_ms * (read + written), "drafted")

        yield Stage(now_ms, "read", {"by": "verifier", "tokens": written})
        found.drafts = drafts
        yield stage(now_ms := now_ms + large_ms * written, "verified")
        found.pick()
        yield stage(now_ms + STEP_MS, "picked")

    def _best_of(self, subset: tuple[int, ...]) -> Draft:
        best = best_supported([self.given[rank] for rank in subset])
        return Draft() if best is None else self.given[subset[best]]


class SampledRagFile(Model):
    passages: list[_Passage] = Field(min_length=1, max_length=MOST_ITEMS)
    subsets: Annotated[
        int,
        whole(MOST_ITEMS),
        Field(ge=1),
        must_be(Phrase("a number from %(lowest)s to %(highest)s", lowest=1, highest=MOST_ITEMS)),
    ]

    def findings(self) -> SampledRag:
        given = [passage.as_draft(rank) for rank, passage in enumerate(self.passages)]
        return SampledRag.of(self.passages, given=given, count=self.subsets)
