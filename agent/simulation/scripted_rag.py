"""RAG in a scenario. The passages, drafts and scores are scripted; the pick and the citation are real."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from agent.documents.passages import Passage
from agent.rag.drafts import LOWEST, PAPERS_SCORES, Draft, Likelihood
from agent.rag.findings import Findings
from agent.text.fields import Fields
from agent.text.words import word_ends

MOST_ITEMS = 20


@dataclass(frozen=True)
class Stage:
    after_ms: int  # since retrieval
    kind: str
    details: dict[str, Any]


def read_findings(rag: Fields) -> Findings:
    passages = rag.objects("passages", ["source", "text", "cluster"])
    drafts = rag.objects("drafts", ["passages", "rationale", "answer", *PAPERS_SCORES])
    for name, items in (("passages", passages), ("drafts", drafts)):
        if not 0 < len(items) <= MOST_ITEMS:
            raise rag.error(name, f"must have from 1 to {MOST_ITEMS} items")
    labels = [passage.whole("cluster", MOST_ITEMS) for passage in passages]
    subsets = [tuple(number - 1 for number in draft.list_of("passages", int)) for draft in drafts]
    for draft, subset in zip(drafts, subsets, strict=True):
        if not 0 < len(subset) <= len(passages) or not all(0 <= rank < len(passages) for rank in subset):
            raise draft.error("passages", f"must list numbers from 1 to {len(passages)}")
    return Findings(
        "speculative",
        [Passage(passage.text("source"), "", passage.text("text")) for passage in passages],
        [tuple(r for r, own in enumerate(labels) if own == label) for label in sorted(set(labels))],
        subsets,
        list(map(_draft, drafts)),
    )


def _draft(given: Fields) -> Draft:
    if "answer" not in given:
        return Draft()
    own, consistency, reflection = (
        math.log(given.number(name, 1) or math.exp(LOWEST)) for name in PAPERS_SCORES
    )
    half = Likelihood(own - math.log(2))
    return Draft(
        given.text("rationale"), given.text("answer"), half, half, Likelihood(consistency), reflection
    )


def perform(script: Findings, method: str, say: str, small_ms: int, large_ms: int) -> tuple[list[Stage], str]:
    """What is traced when, and the reply: `say`, unless a draft wins. A model pays by the word."""
    found = Findings(method, script.passages)
    stages = (
        _standard(found, say, large_ms)
        if method == "standard"
        else _drafted(found, script, small_ms, large_ms)
    )
    return list(stages), found.answer or say


def _standard(found: Findings, say: str, large_ms: int) -> Iterator[Stage]:
    yield Stage(0, "rag", found.describe())
    read = _words(*(passage.text for passage in found.passages))
    yield Stage(0, "read", {"by": "verifier", "tokens": read})
    found.cited = found.source_of(say, range(len(found.passages)))
    yield Stage(large_ms * (read + _words(say)), "rag", found.describe())


def _drafted(found: Findings, script: Findings, small_ms: int, large_ms: int) -> Iterator[Stage]:
    found.clusters, found.subsets = script.clusters, script.subsets
    yield Stage(0, "rag", found.describe())
    read = _words(*(script.passages[rank].text for subset in script.subsets for rank in subset))
    written = _words(*(f"{draft.rationale} {draft.answer}" for draft in script.drafts))
    yield Stage(0, "read", {"by": "drafter", "tokens": read})
    found.take(replace(draft, consistency=None, reflection=None) for draft in script.drafts)
    yield Stage(drafted_ms := small_ms * (read + written), "rag", found.describe())
    yield Stage(drafted_ms, "read", {"by": "verifier", "tokens": written})
    found.take(script.drafts)
    found.pick()
    yield Stage(drafted_ms + large_ms * written, "rag", found.describe())


def _words(*texts: str) -> int:
    return sum(len(word_ends(text)) for text in texts)
