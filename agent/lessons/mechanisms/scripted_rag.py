"""RAG in a scenario. The passages, drafts and scores are scripted; the pick and the citation are real."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, StrictInt, ValidateAs

from agent.documents.passages import Passage
from agent.errors import Phrase
from agent.rag.drafts import LOWEST, PAPERS_SCORES, Draft, Likelihood
from agent.rag.findings import Findings
from agent.text.fields import Items, Model, Text, number, whole
from agent.text.validation import FieldError
from agent.text.words import word_ends

MOST_ITEMS = 20


@dataclass(frozen=True)
class Stage:
    after_ms: int  # since retrieval
    kind: str
    details: dict[str, Any]


class ScriptedPassage(Model):
    source: Text
    text: Text
    cluster: Annotated[int, whole(MOST_ITEMS)]


class ScriptedRag(Findings):
    """What the search would find, and the steps that lead there. A model's time is counted per word."""

    @classmethod
    def of(cls, passages: Sequence[ScriptedPassage], **fields: Any) -> Self:
        labels = sorted({passage.cluster for passage in passages})
        clusters = [tuple(rank for rank, own in enumerate(passages) if own.cluster == n) for n in labels]
        return cls("speculative", [Passage(own.source, "", own.text) for own in passages], clusters, **fields)

    def perform(
        self, method: str, asked: str, say: str, small_ms: int, large_ms: int
    ) -> tuple[list[Stage], str]:
        """The timed traces, and the reply: `say`, unless a draft wins."""
        found = Findings(method, self.passages)
        if method == "standard":
            return list(self._standard(found, say, large_ms)), say
        return list(self._speculative(found, asked, small_ms, large_ms)), found.answer or say

    def _standard(self, found: Findings, say: str, large_ms: int) -> Iterator[Stage]:
        yield Stage(0, "rag", found.describe())
        read = words_in(*(passage.text for passage in found.passages))
        yield Stage(0, "read", {"by": "verifier", "tokens": read})
        found.cited = found.source_of(say, range(len(found.passages)))
        yield Stage(large_ms * (read + words_in(say)), "rag", found.describe())

    def _speculative(self, found: Findings, asked: str, small_ms: int, large_ms: int) -> Iterator[Stage]:
        found.clusters, found.subsets = self.clusters, self.subsets
        yield Stage(0, "rag", found.describe())
        read, written = self._words(self.subsets, self.drafts)
        yield Stage(0, "read", {"by": "drafter", "tokens": read})
        found.take(replace(draft, consistency=None, reflection=None) for draft in self.drafts)
        yield Stage(drafted_ms := small_ms * (read + written), "rag", found.describe())
        yield Stage(drafted_ms, "read", {"by": "verifier", "tokens": written})
        found.take(self.drafts)
        found.pick()
        yield Stage(drafted_ms + large_ms * written, "rag", found.describe())

    def _words(self, subsets: Sequence[tuple[int, ...]], drafts: Sequence[Draft]) -> tuple[int, int]:
        """How many the drafter reads, and how many it writes."""
        read = words_in(*(self.passages[rank].text for subset in subsets for rank in subset))
        return read, words_in(*(f"{draft.rationale} {draft.answer}" for draft in drafts))


class _Subset(Model):
    OTHER_KEYS = ("rationale", "answer", *PAPERS_SCORES)

    passages: Items[StrictInt] = ()


class _Answer(BaseModel):
    rationale: Text
    answer: Text
    draft: Annotated[float, number(1)]
    consistency: Annotated[float, number(1)]
    reflection: Annotated[float, number(1)]


def _draft(given: dict[str, Any]) -> tuple[tuple[int, ...], Draft]:
    """The draft's passages, counted from 0, and the draft. One without an answer needs no other key."""
    subset = tuple(passage - 1 for passage in _Subset.model_validate(given).passages)
    if "answer" not in given:
        return subset, Draft()
    read = _Answer.model_validate(given)
    own, consistency, reflection = (math.log(getattr(read, s) or math.exp(LOWEST)) for s in PAPERS_SCORES)
    half = Likelihood(own - math.log(2))
    return subset, Draft(read.rationale, read.answer, half, half, Likelihood(consistency), reflection)


class ScriptedRagFile(Model):
    passages: list[ScriptedPassage] = Field(min_length=1, max_length=MOST_ITEMS)
    drafts: list[Annotated[Any, ValidateAs(dict[str, Any], _draft)]] = Field(
        min_length=1, max_length=MOST_ITEMS
    )

    def findings(self) -> ScriptedRag:
        count = len(self.passages)
        for index, (subset, _) in enumerate(self.drafts):
            if not 0 < len(subset) <= count or not all(0 <= rank < count for rank in subset):
                raise FieldError(
                    "drafts",
                    index,
                    "passages",
                    cause=Phrase("must list numbers from 1 to %(count)s", count=count),
                )
        subsets, drafts = zip(*self.drafts, strict=True)
        return ScriptedRag.of(self.passages, subsets=list(subsets), drafts=list(drafts))


def words_in(*texts: str) -> int:
    return sum(len(word_ends(text)) for text in texts)
