"""The default drafter. Its answer is a span of a passage, and its rationale is the span's sentence."""

from collections.abc import Generator
from dataclasses import dataclass, replace

from agent.engines.protocols import Job
from agent.models.cross_encoder import Reader, Reranker
from agent.rag.drafts import LOWEST, Draft
from agent.rag.findings import Findings
from agent.rag.quoting import quote_around, sentence_spans, whole_words
from agent.rag.reranking import needs_chinese

# Of a draft's `draft` and `retrieval` scores together. docs/rag.md says how they were chosen.
LEAST_SUPPORT = -7.0
LEAST_SENTENCE_SUPPORT = -7.0
FURTHEST_BEHIND = 3.0  # a passage that is this much less relevant than the best draft's support is not read


@dataclass(frozen=True)
class ExtractiveDrafter:
    reader: Reader
    sentence_judge: Reranker  # the reader knows only English, so in Chinese this picks a whole sentence

    def extract(self, question: str, found: Findings, job: Job) -> Generator[None, None, list[Draft]]:
        """Each subset's best supported span. A passage is read once, however many subsets have it."""
        by_rank: dict[int, Draft] = {}
        for rank in sorted({rank for subset in found.subsets for rank in subset}):
            best = max((draft.support for draft in by_rank.values()), default=LOWEST)
            if found.relevance[rank] < max(best - FURTHEST_BEHIND, LEAST_SUPPORT):
                break
            if needs_chinese(question, found.passages[rank]):
                draft, least = (yield from self._sentence(question, found, rank, job)), LEAST_SENTENCE_SUPPORT
            else:
                draft, least = self._span(question, found, rank, job), LEAST_SUPPORT
                yield
            draft = replace(draft, rank=rank, relevance=found.relevance[rank])
            if draft.answer and draft.support >= least:
                by_rank[rank] = draft
        each = ([by_rank[rank] for rank in subset if rank in by_rank] for subset in found.subsets)
        return [max(drafts, key=lambda draft: draft.support, default=Draft()) for drafts in each]

    def _span(self, question: str, found: Findings, rank: int, job: Job) -> Draft:
        passage = found.passages[rank]
        read = self.reader.find(question, passage.text, passage.title)
        job.trace("read", {"by": "drafter", "tokens": read.tokens})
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
            scores[start, end] = judged.log_probability
            yield
        if not scores:
            return Draft()
        span = max(scores, key=scores.__getitem__)
        sentence = passage.text[span[0] : span[1]]
        return Draft(sentence, sentence, of_span=scores[span], span=span, quote=span)
