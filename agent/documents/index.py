"""Hybrid retrieval. Embeddings find a paraphrase or another language, and BM25 finds a name or a number."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

from agent.documents.passages import Passage, headings_of
from agent.models.checkpoint import Floats
from agent.text.words import HAN, simplified

MEANING_WEIGHT = 2  # of the cosine. BM25 has weight 1, after scaling so that the best passage scores 1
LEAST_RELEVANCE = 0.75  # of similarity plus coverage. Questions on other subjects seldom reach it
LEAST_SIMILARITY = 0.5  # enough with no shared terms, as for a paraphrase or another language
LEAST_COVERAGE = 0.2  # BM25 is ignored if its best passage covers less: one shared character is no match
_STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)
_LOWERED_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")  # a question has CO2 for CO₂

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG


@dataclass(frozen=True)
class Found:
    passage: Passage
    similarity: float  # the cosine of the embeddings
    coverage: float  # the share of the question's terms that the passage has

    @property
    def is_relevant(self) -> bool:
        return self.similarity >= LEAST_SIMILARITY or self.similarity + self.coverage >= LEAST_RELEVANCE


def terms(text: str) -> list[str]:
    """Stems of words. Chinese has no spaces, so there each character and each pair of them is a term."""
    text = simplified(text).casefold().translate(_LOWERED_DIGITS)
    words = [word for word in re.findall(rf"[^\W_{HAN}]+", text) if word not in _STOP_WORDS]
    words += re.findall(r"(?<!\d)\d+(?:\.\d+)+", text)  # or section 1.2 would be the same as 2.1
    pairs = re.findall(f"(?=([{HAN}]{{2}}))", text)
    return [*Stemmer.Stemmer("english", 0).stemWords(words), *re.findall(f"[{HAN}]", text), *pairs]


class Index:
    def __init__(self, passages: Sequence[Passage], vectors: Sequence[Floats]) -> None:
        """A passage that is twice under the same heading counts once, so copies do not crowd out others."""
        keys = [(headings_of(passage.title), passage.text) for passage in passages]
        firsts = sorted({key: place for place, key in reversed(list(enumerate(keys)))}.values())
        self.passages = [passages[place] for place in firsts]
        self._vectors = np.array([vectors[place] for place in firsts], np.float32)
        self._bm25 = bm25s.BM25()
        if self.passages:  # the library wants at least one term, which a passage of stop words lacks
            self._bm25.index([terms(p.with_title) or ["-"] for p in self.passages], show_progress=False)

    def search(self, question: str, vector: Floats, count: int) -> list[Found]:
        """The `count` best passages, best first."""
        if not self.passages:
            return []
        asked = terms(question)
        by_words = self._bm25.get_scores(asked) if asked else np.zeros(len(self.passages))
        by_meaning = self._vectors @ vector

        def found(place: int) -> Found:
            shared = set(asked) & set(terms(self.passages[place].with_title))
            return Found(self.passages[place], float(by_meaning[place]), len(shared) / (len(set(asked)) or 1))

        scores = MEANING_WEIGHT * by_meaning
        if found(int(by_words.argmax())).coverage >= LEAST_COVERAGE:
            scores = scores + by_words / by_words.max()
        return [found(place) for place in np.argsort(-scores, kind="stable")[:count]]
