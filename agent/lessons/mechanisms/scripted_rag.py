"""RAG in a scenario. The passages, drafts and scores are scripted; the pick and the citation are real."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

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


class _Passage(Model):
    source: Text
    text: Text
    cluster: Annotated[int, whole(MOST_ITEMS)]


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


class ScriptedRag(Model):
    passages: list[_Passage] = Field(min_length=1, max_length=MOST_ITEMS)
    drafts: list[Annotated[Any, ValidateAs(dict[str, Any], _draft)]] = Field(
        min_length=1, max_length=MOST_ITEMS
    )

    def findings(self) -> Findings:
        count = len(self.passages)
        for index, (subset, _) in enumerate(self.drafts):
            if not 0 < len(subset) <= count or not all(0 <= rank < count for rank in subset):
                raise FieldError(
                    "drafts",
                    index,
                    "passages",
                    cause=Phrase("must list numbers from 1 to %(count)s", count=count),
                )
        return Findings(
            "speculative",
            [Passage(passage.source, "", passage.text) for passage in self.passages],
            clusters_by_label([passage.cluster for passage in self.passages]),
            [subset for subset, _ in self.drafts],
            [draft for _, draft in self.drafts],
        )


def clusters_by_label(labels: list[int]) -> list[tuple[int, ...]]:
    return [tuple(rank for rank, own in enumerate(labels) if own == label) for label in sorted(set(labels))]


def perform(script: Findings, method: str, say: str, small_ms: int, large_ms: int) -> tuple[list[Stage], str]:
    """The timed traces, and the reply: `say`, unless a draft wins. A model's time is counted per word."""
    found = Findings(method, script.passages)
    stages = (
        _standard(found, say, large_ms)
        if method == "standard"
        else _drafted(found, script, small_ms, large_ms)
    )
    return list(stages), found.answer or say


def _standard(found: Findings, say: str, large_ms: int) -> Iterator[Stage]:
    yield Stage(0, "rag", found.describe())
    read = words_in(*(passage.text for passage in found.passages))
    yield Stage(0, "read", {"by": "verifier", "tokens": read})
    found.cited = found.source_of(say, range(len(found.passages)))
    yield Stage(large_ms * (read + words_in(say)), "rag", found.describe())


def _drafted(found: Findings, script: Findings, small_ms: int, large_ms: int) -> Iterator[Stage]:
    found.clusters, found.subsets = script.clusters, script.subsets
    yield Stage(0, "rag", found.describe())
    read = words_in(*(script.passages[rank].text for subset in script.subsets for rank in subset))
    written = words_in(*(f"{draft.rationale} {draft.answer}" for draft in script.drafts))
    yield Stage(0, "read", {"by": "drafter", "tokens": read})
    found.take(replace(draft, consistency=None, reflection=None) for draft in script.drafts)
    yield Stage(drafted_ms := small_ms * (read + written), "rag", found.describe())
    yield Stage(drafted_ms, "read", {"by": "verifier", "tokens": written})
    found.take(script.drafts)
    found.pick()
    yield Stage(drafted_ms + large_ms * written, "rag", found.describe())


def words_in(*texts: str) -> int:
    return sum(len(word_ends(text)) for text in texts)
