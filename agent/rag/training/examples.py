"""What the drafter is shown in training: subsets like those that retrieval will give it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from agent.documents.index import terms
from agent.documents.passages import Passage, sentences
from agent.rag.prompts import WORDINGS
from agent.rag.training.teacher import Taught
from agent.text.chat import Message
from agent.text.words import HAN, is_mostly_chinese, word_ends

RATIONALE_WORDS, ANSWER_WORDS = 16, 28  # at most
UNANSWERABLE_SHARE = 0.6  # of the questions, which also come with a subset that lacks the answer


@dataclass(frozen=True)
class TrainingQuestion:
    question: str
    answer: str
    passage: Passage  # the one with the answer
    evidence: str  # its sentence with the answer
    distractors: Sequence[Passage]  # retrieved for the question, and without the answer


@dataclass(frozen=True)
class Example:
    messages: list[Message]
    draft: str


def training_question_of(
    question: str, answer: str, own: Sequence[Passage], retrieved: Sequence[Passage]
) -> TrainingQuestion | None:
    """`own` are the passages of the question's source text. Returns None if the answer is in none of them."""
    asked = set(terms(question))
    places = [(passage, s.strip()) for passage in own for s in sentences(passage.text) if answer in s]
    if not places:
        return None
    passage, evidence = max(places, key=lambda place: len(asked.intersection(terms(place[1]))))
    distractors = [other for other in retrieved if answer not in other.text]
    return TrainingQuestion(question, answer, passage, evidence, distractors)


def targets_of(case: TrainingQuestion, taught: Taught) -> tuple[str, str]:
    """The rationale and the answer.

    A model this small copies far better than it rephrases, so it learns to answer in the passage's own words.
    """
    rationale = taught.rationale if 0 < _length(taught.rationale) <= RATIONALE_WORDS else ""
    words = re.findall(rf"[{HAN}]|\s*[^\s{HAN}]+", case.evidence)
    clauses = re.split(r"(?<=[,;:])(?= )|(?<=[，；：])", case.evidence)
    return (
        rationale or _around(case.answer, words, RATIONALE_WORDS // 2) or case.answer,
        _around(case.answer, clauses, ANSWER_WORDS) or taught.answer or case.evidence,
    )


def _around(answer: str, pieces: Sequence[str], most_words: int) -> str:
    """The longest run of pieces that has the answer and is short enough. In a tie, the first."""
    runs = ("".join(pieces[a:b]).strip(" ,;:，；：") for a, b in combinations(range(len(pieces) + 1), 2))
    return max((run for run in runs if answer in run and _length(run) <= most_words), key=_length, default="")


def _length(text: str) -> int:
    return len(word_ends(text))


def examples_of(case: TrainingQuestion, taught: Taught, generator: random.Random) -> list[Example]:
    wording = WORDINGS["zh" if is_mostly_chinese(case.question) else "en"]

    def example(subset: list[Passage], draft: str) -> Example:
        return Example(wording.for_drafter(case.question, subset, tuned=True), draft)

    def distractors(count: int) -> list[Passage]:
        return generator.sample(case.distractors, min(count, len(case.distractors)))

    subset = [case.passage, *distractors(1)]
    if generator.random() < 0.3:  # subsets are ordered by rank, and retrieval is mostly right
        subset.reverse()
    examples = [example(subset, wording.draft(*targets_of(case, taught)))]
    if case.distractors and generator.random() < UNANSWERABLE_SHARE:
        examples.append(example(distractors(2), wording.none))
    return examples
