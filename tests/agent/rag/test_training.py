import random

from agent.documents.passages import Passage
from agent.rag.training.examples import examples_of, targets_of, training_question_of
from agent.rag.training.teacher import Taught
from tests.support.notes import NOTES, QUESTION

PASSAGES = [Passage("notes", "", text) for text in (*NOTES, "Amber Hall has a lift.")]


def test_the_evidence_is_the_sentence_that_fits_the_question_and_no_distractor_has_the_answer():
    case = training_question_of(QUESTION, "Amber Hall", PASSAGES[::-1], PASSAGES)
    assert case.evidence == "The final exam is held in the Amber Hall." and case.distractors == PASSAGES[1:-1]
    assert training_question_of(QUESTION, "Great Hall", PASSAGES, PASSAGES) is None
    examples = [e for seed in range(9) for e in examples_of(case, Taught("", ""), random.Random(seed))]
    assert {("Amber" in e.messages[-1].text, e.draft != "None") for e in examples} == {
        (True, True),
        (False, False),
    }


def test_targets_are_short_and_have_the_answer_even_if_the_teachers_do_not():
    sentence = f"Although {'it rained and ' * 9}it snowed, the exam was in the Amber Hall, as usual."
    case = training_question_of(QUESTION, "Amber Hall", [Passage("", "", sentence)], [])
    answer = "the exam was in the Amber Hall, as usual."
    assert targets_of(case, Taught("in the Amber Hall", "")) == ("in the Amber Hall", answer)
    assert targets_of(case, Taught("", "")) == ("snowed, the exam was in the Amber Hall", answer)
