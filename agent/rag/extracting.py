"""The default drafter. Its answer is a span of a passage, and its rationale is the span's sentence."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from agent.engines.protocols import Job
from agent.models.cross_encoder import Reader, Reranker
from agent.rag.drafts import Draft
from agent.rag.findings import Findings
from agent.rag.quoting import quote_around, sentence_spans, whole_words
from agent.rag.reranking import needs_chinese

# A draft's support is the reranker's logit for its passage plus its own score. With less, it declines.
LEAST_SUPPORT = -6.0
LEAST_SENTENCE_SUPPORT = -4.0
FURTHEST_BEHIND = 3.0  # in support. A later draft that is further behind is not worth verifying


@dataclass(frozen=True)
class ExtractiveDrafter:
    reader: Reader
    sentence_judge: Reranker  # the reader knows only English, so in Chinese this picks a whole sentence

    def extract(self, question: str, found: Findings, job: Job) -> Generator[None, None, list[Draft]]:
        """Each subset's best supported span. A passage is read once, however many subsets have it."""
        drafts: dict[int, Draft] = {}
        support: dict[int, float] = {}
        for rank in sorted({rank for subset in found.subsets for rank in subset}):
            chinese, logit = needs_chinese(question, found.passages[rank]), found.relevance[rank]
            least = LEAST_SENTENCE_SUPPORT if chinese else LEAST_SUPPORT
            least = max([least, *(other - FURTHEST_BEHIND for other in support.values())])
            if logit < least:  # no span could make up for it, so the passage is not read
                continue
            draft = yield from (self._sentence if chinese else self._span)(question, found, rank, job)
            if draft.of_span is not None and logit + draft.of_span >= least:
                drafts[rank] = replace(draft, rank=rank, relevance=_shares(found.relevance)[rank])
                support[rank] = logit + draft.of_span
        each = ([rank for rank in subset if rank in drafts] for subset in found.subsets)
        return [drafts[max(ranks, key=support.__getitem__)] if ranks else Draft() for ranks in each]

    def _span(self, question: str, found: Findings, rank: int, job: Job) -> Generator[None, None, Draft]:
        passage = found.passages[rank]
        read = self.reader.find(question, passage.text, passage.title)
        job.trace("read", {"by": "drafter", "tokens": read.tokens})
        yield
        if not (span := whole_words(passage.text, read.start, read.end)):
            return Draft()
        quote = quote_around(passage.text, span, question)
        rationale, answer = (passage.text[start:end] for start, end in (quote, span))
        return Draft(rationale, answer, of_span=read.log_probability, span=span, quote=quote)

    def _sentence(self, question: str, found: Findings, rank: int, job: Job) -> Generator[None, None, Draft]:
        passage = found.passages[rank]
        scores = dict.fromkeys(sentence_spans(passage.text), found.relevance[rank])
        for start, end in scores if len(scores) > 1 else ():  # a lone sentence was judged as the passage
            judged = self.sentence_judge.judge(
                question, replace(passage, text=passage.text[start:end]).with_title
            )
            job.trace("read", {"by": "drafter", "tokens": judged.tokens})
            scores[start, end] = judged.logit
            yield
        if not scores:
            return Draft()
        span = max(scores, key=scores.__getitem__)
        sentence = passage.text[span[0] : span[1]]
        return Draft(sentence, sentence, of_span=max(_shares(list(scores.values()))), span=span, quote=span)


def _shares(logits: list[float]) -> list[float]:
    """The log probability of each being the right one. Judged alone, several would be near 1."""
    return [float(logit - np.logaddexp.reduce(logits)) for logit in logits]
