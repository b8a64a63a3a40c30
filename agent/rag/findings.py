"""What one question has led to so far, and how the event log holds it. docs/rag.md has the fields."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from agent.documents.passages import Passage
from agent.engines.protocols import Job
from agent.rag.drafts import Draft
from agent.text.words import comparable


@dataclass
class Findings:
    """A passage is known by its rank."""

    method: str
    passages: list[Passage]
    clusters: list[tuple[int, ...]] = field(default_factory=list)
    subsets: list[tuple[int, ...]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)  # one for each subset, once they are written
    winner: int | None = None
    answer: str = ""
    cited: int | None = None

    def settle(self, winner: int | None) -> None:
        self.winner = winner
        if winner is not None:
            draft = self.drafts[winner]
            self.answer = draft.answer
            self.cite(f"{draft.rationale} {draft.answer}", self.subsets[winner])

    def cite(self, text: str, ranks: Iterable[int]) -> None:
        """The passage that has the most of the text's words and pairs of words."""
        said = _phrases(text)
        shared = {rank: said & _phrases(self.passages[rank].text) for rank in ranks}
        self.cited = max(shared, key=lambda rank: len(shared[rank]), default=None)

    def trace(self, job: Job) -> None:
        job.trace("rag", self.describe())

    def describe(self) -> dict[str, Any]:
        def written(draft: Draft) -> dict[str, Any]:
            scores = {name: round(score, 3) for name, score in draft.scores().items()}
            return {"rationale": draft.rationale, "answer": draft.answer, "scores": scores}

        return {
            "method": self.method,
            "passages": [asdict(passage) for passage in self.passages],
            "clusters": list(map(list, self.clusters)),
            "subsets": list(map(list, self.subsets)),
            "drafts": list(map(written, self.drafts)),
            "winner": self.winner,
            "cited": self.cited,
        }


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = comparable(text)
    return {words[start : start + length] for length in (1, 2) for start in range(len(words))}
