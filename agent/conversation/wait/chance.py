"""The chance that a turn is over: a logistic model of a few signs. A sign that is not known is 0."""

import math

from agent.conversation.events import EndEstimated
from agent.conversation.log import WaitReason
from agent.text.cues import closing_mark, unfinished_cue
from agent.text.questions import answers

# In log-odds. specdemo.bench.scripts.turn_weights fits these.
FITTED = {"bias": 1.0, "cue": -2.0, "model": 0.3, "question_mark": 1.0, "no_mark": -1.0, "fall": 0.0}
# These are set, not fitted: the recordings have too few questions by an agent.
WEIGHTS = FITTED | {"answer": 1.5, "no_answer": -0.7, "detector": 1.0}
_USUAL_END_PROBABILITY = 0.2  # of the language model, at a pause
_LEAST_REASON = 0.25  # in log-odds
_WORDS: tuple[WaitReason, WaitReason] = ("words_complete", "words_unfinished")
_ANSWER: tuple[WaitReason, WaitReason] = ("answers_question", "awaits_answer")
_REASONS: dict[tuple[WaitReason, WaitReason], tuple[str, ...]] = {
    _WORDS: ("cue", "model", "question_mark", "no_mark"),
    _ANSWER: ("answer", "no_answer"),
    ("voice_falls", "voice_holds"): ("fall",),
    ("detector_ends", "detector_holds"): ("detector",),
}

Signs = dict[str, float]


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def signs_of(estimate: EndEstimated, last_line: str) -> Signs:
    words, probability = estimate.words, estimate.probability
    cue, answered, mark = unfinished_cue(words), answers(last_line, words), closing_mark(words)
    # The model is not asked what the agent's question calls for, so it finds "two" an unlikely message.
    model = 0 if probability is None else log_odds(probability) - log_odds(_USUAL_END_PROBABILITY)
    return {
        "bias": 1,
        "cue": bool(cue),
        "model": max(model, 0) if answered and not cue else model,
        "question_mark": mark == "?",
        "no_mark": mark == "…" or (not mark and estimate.punctuated and not answered),
        "fall": estimate.fall or 0,
        "answer": bool(answered and not cue),
        "no_answer": answered is False,
        "detector": 0 if estimate.detector is None else log_odds(estimate.detector),
    }


def chance_of(signs: Signs) -> float:
    return 1 / (1 + math.exp(-sum(WEIGHTS[name] * sign for name, sign in signs.items())))


def reasons_for(signs: Signs) -> list[WaitReason]:
    """The strongest first."""
    strengths = {}
    for (ends, goes_on), names in _REASONS.items():
        strength = sum(WEIGHTS[name] * signs[name] for name in names)
        if abs(strength) >= _LEAST_REASON:
            strengths[ends if strength > 0 else goes_on] = abs(strength)
    return sorted(strengths, key=lambda reason: -strengths[reason])
