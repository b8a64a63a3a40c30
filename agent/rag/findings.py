"""One question's passages, drafts and winner so far, and their log entry. docs/rag.md has the fields."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from agent.documents.index import terms
from agent.documents.passages import Passage
from agent.engines.protocols import Job
from agent.rag.certainty import SURE
from agent.rag.drafts import Draft, best_supported, winner
from agent.rag.prompts import Wording
from agent.rag.quoting import ended, spoken, whole_or
from agent.text.words import comparable


@dataclass
class Findings:
    """Passages are referred to by rank, which is their index in `passages`."""

    method: str
    passages: list[Passage]
    clusters: list[tuple[int, ...]] = field(default_factory=list)
    subsets: list[tuple[int, ...]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)  # one for each subset, once they are written
    winner: int | None = None
    answer: str = ""
    cited: int | None = None
    asked: str | None = None  # the question, standing alone
    relevance: list[float] = field(default_factory=list)  # each passage's logit, if they were reranked
    nearest: int | None = None  # if there is no answer
    offer: str = ""  # the words of that passage which may be the answer

    def take(self, drafts: Iterable[Draft]) -> None:
        self.drafts = [
            replace(draft, rank=self.source_of(f"{draft.rationale} {draft.answer}", subset))
            if draft.answer
            else draft
            for draft, subset in zip(drafts, self.subsets, strict=True)
        ]

    def pick(self) -> None:
        verified = winner(self.drafts)
        self.winner = best_supported(self.drafts) if verified is None else verified
        draft = Draft() if self.winner is None else self.drafts[self.winner]
        if draft.answer and draft.certainty >= SURE:
            self.answer, self.cited = self.reply_of(draft), draft.rank
            return
        self.winner, self.nearest = None, 0 if self.passages else None
        if draft.rank is not None and _share_a_word(self.asked or "", self.passages[draft.rank].with_title):
            self.nearest = draft.rank
            self.offer = ended(whole_or(self.passages[draft.rank].text, draft.rationale))

    def reply(self, wording: Wording) -> str:
        return self.answer or (wording.nearest + self.offer if self.offer else wording.not_found)

    def reply_of(self, draft: Draft) -> str:
        return spoken(self.asked or "", draft.answer, draft.rationale) if draft.span else draft.answer

    def source_of(self, text: str, ranks: Iterable[int]) -> int:
        """The passage that has the most of the text's words and pairs of words."""
        said = _phrases(text)
        return max(ranks, key=lambda rank: len(said & _phrases(self.passages[rank].text)))

    def trace(self, job: Job) -> None:
        job.trace("rag", self.describe())

    def describe(self) -> dict[str, Any]:
        def written(draft: Draft) -> dict[str, Any]:
            scores = {name: round(score, 3) for name, score in draft.scores().items()}
            return {
                "rationale": draft.rationale,
                "answer": draft.answer,
                "scores": scores,
                "passage": draft.rank,
                "span": draft.span and list(draft.span),
                "quote": draft.quote and list(draft.quote),
            }

        return {
            "method": self.method,
            "passages": [asdict(passage) for passage in self.passages],
            "clusters": list(map(list, self.clusters)),
            "subsets": list(map(list, self.subsets)),
            "drafts": list(map(written, self.drafts)),
            "winner": self.winner,
            "cited": self.cited,
            "nearest": self.nearest,
            "asked": self.asked,
        }


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = comparable(text)
    return {words[start : start + length] for length in (1, 2) for start in range(len(words))}


def _share_a_word(one: str, other: str) -> bool:
    return any(len(term) > 1 for term in set(terms(one)) & set(terms(other)))
