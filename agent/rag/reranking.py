"""Orders the retrieved passages by a model that reads each one together with the question."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace

from agent.documents.passages import Passage
from agent.models.cross_encoder import Relevance, Reranker
from agent.text.words import has_chinese, is_mostly_chinese

# As in "week 3" or "section 2.1". The models hardly tell one such number from another.
_LABEL = re.compile(r"(?<![\d.,])\d\d?(?:\.\d\d?)*(?![.,]?\d)")
_WRONG_LABEL = 3.0  # taken off the logit of a passage that lacks the question's


def needs_chinese(question: str, passage: Passage) -> bool:
    return has_chinese(question) or is_mostly_chinese(passage.text)


@dataclass(frozen=True)
class Rerankers:
    english: Reranker
    multilingual: Reranker
    judge: Reranker  # trained to tell a text that answers from one that is only on the subject

    def ranked(
        self, question: str, passages: Sequence[Passage]
    ) -> Generator[None, None, list[tuple[Passage, Relevance]]]:
        """Best first. One model judges them all, so that their scores and embeddings can be compared."""
        chinese = any(needs_chinese(question, passage) for passage in passages)
        model, judged = self.multilingual if chinese else self.english, []
        for passage in passages:
            found = model.judge(question, passage.with_title)
            lacks_a_label = set(_LABEL.findall(question)) - set(_LABEL.findall(passage.with_title))
            judged.append((passage, replace(found, logit=found.logit - _WRONG_LABEL * bool(lacks_a_label))))
            yield
        return sorted(judged, key=lambda both: -both[1].logit)
