"""The default drafter. Its answer is a span of a passage, and its rationale is the span's sentence."""

import re
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from agent.documents.index import terms
from agent.engines.protocols import Job
from agent.models.cross_encoder import Reader
from agent.rag import certainty
from agent.rag.drafts import Draft
from agent.rag.findings import Findings
from agent.rag.quoting import quote_around, sentence_spans, whole_words
from agent.rag.reranking import Rerankers, needs_chinese

# A draft's support is the reranker's logit for its passage plus its own score.
FURTHEST_BEHIND = 3.0  # in support. A later draft that is further behind is not worth verifying
LOST = -8.0  # a lower score says no more than that the reader found no short answer
CLEAR = -2.5  # a span with a lower score is only a place in the passage, and is not said alone


@dataclass(frozen=True)
class ExtractiveDrafter:
    reader: Reader
    rerankers: Rerankers

    def extract(self, question: str, found: Findings, job: Job) -> Generator[None, None, list[Draft]]:
        """Each subset's best supported span. A passage is read once, however many subsets have it."""
        drafts: dict[int, Draft] = {}
        support: dict[int, float] = {}
        for rank in sorted({rank for subset in found.subsets for rank in subset}):
            chinese, logit = needs_chinese(question, found.passages[rank]), found.relevance[rank]
            least = max(support.values(), default=-np.inf) - FURTHEST_BEHIND
            if logit < least:  # no span could make up for it, so the passage is not read
                continue
            draft = yield from (self._sentence if chinese else self._span)(question, found, rank, job)
            if draft.of_span is not None and logit + draft.of_span >= least:
                support[rank] = logit + draft.of_span
                if draft.certainty >= certainty.NEAR:
                    drafts[rank] = replace(draft, rank=rank, relevance=_shares(found.relevance)[rank])
        each = ([rank for rank in subset if rank in drafts] for subset in found.subsets)
        return [drafts[max(ranks, key=support.__getitem__)] if ranks else Draft() for ranks in each]

    def _span(self, question: str, found: Findings, rank: int, job: Job) -> Generator[None, None, Draft]:
        passage = found.passages[rank]
        asked = _in_case_of(passage.text, question)
        read = self.reader.find(asked, passage.text, passage.title)
        yield
        judged = self.rerankers.judge.judge(asked, passage.with_title)
        job.trace("read", {"by": "drafter", "tokens": read.tokens + judged.tokens})
        yield
        if not (span := whole_words(passage.text, read.start, read.end)):
            return Draft()
        is_clear = read.log_probability >= CLEAR
        quote = quote_around(passage.text, span, question, is_clear)
        rationale, answer = (passage.text[start:end] for start, end in (quote, span if is_clear else quote))
        return Draft(
            rationale,
            answer,
            of_span=max(read.log_probability, LOST) - float(np.logaddexp(0, -judged.logit)),
            span=span if is_clear else quote,
            quote=quote,
            certainty=certainty.of_span(judged.logit, _lead(question, found, rank), read.log_probability),
        )

    def _sentence(self, question: str, found: Findings, rank: int, job: Job) -> Generator[None, None, Draft]:
        """The reader knows only English, so in Chinese the reranker picks a whole sentence."""
        passage = found.passages[rank]
        scores = dict.fromkeys(sentence_spans(passage.text), found.relevance[rank])
        for start, end in scores if len(scores) > 1 else ():  # a lone sentence was judged as the passage
            judged = self.rerankers.multilingual.judge(
                question, replace(passage, text=passage.text[start:end]).with_title
            )
            job.trace("read", {"by": "drafter", "tokens": judged.tokens})
            scores[start, end] = judged.logit
            yield
        if not scores:
            return Draft()
        span = max(scores, key=scores.__getitem__)
        sentence = passage.text[span[0] : span[1]]
        return Draft(
            sentence,
            sentence,
            of_span=max(_shares(list(scores.values()))),
            span=span,
            quote=span,
            certainty=certainty.of_sentence(_lead(question, found, rank)),
        )


def _in_case_of(text: str, question: str) -> str:
    """To the reader, "tides" in a question is another word than the "Tides" that opens a sentence."""
    words = re.findall(r"\w+", text)
    asked = (word for word in words if word.lower() in question and word.lower() not in words)
    spelled = {word.lower(): word for word in asked if terms(word)}
    return re.sub(r"\w+", lambda word: spelled.get(word[0], word[0]), question)


def _lead(question: str, found: Findings, rank: int) -> float:
    chinese = any(needs_chinese(question, passage) for passage in found.passages)
    return certainty.lead(found.relevance, rank, chinese)


def _shares(logits: list[float]) -> list[float]:
    """The log probability of each being the right one. Judged alone, several would be near 1."""
    return [float(logit - np.logaddexp.reduce(logits)) for logit in logits]
