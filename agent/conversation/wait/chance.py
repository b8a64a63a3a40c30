"""The chance that a turn is over: a logistic model of a few signs. A sign that is not known is 0."""

import math

from agent.conversation.events import EndEstimated
from agent.conversation.log import WaitReason
from agent.text.cues import UNLIKELY_END, breaks_off, ends_in_a_particle, unfinished_cue
from agent.text.questions import answers, is_question
from agent.text.words import word_ends

TYPICAL = 0.6  # the chance when no sign is known
# In log-odds. benchmarks.turn_weights fits these.
FITTED = {"spoken": -0.27, "model": 0.21, "closing": 0.63, "length": 0.92, "fade": 0.99}
# These are set by judgement. The recordings have no agent's questions. A cue outweighs a falling voice.
WEIGHTS = FITTED | {"cue": -2.5, "question_mark": 0.8, "answer": 1.5, "no_answer": -0.7, "detector": 1.0}
_DOUBTED_CUE_SHARE = 0.25  # of its weight, if the model finds that the words could end there after all
_MODEL_AS_CLOSING = 0.3  # the two tend to agree, so the model stands in for a recogniser that cannot tell
_USUAL_END_PROBABILITY, _USUAL_CLOSING, _USUAL_WORDS, _USUAL_FADE_DB = 0.2, 0.88, 6, 11
_MOST_WORDS, _FADE_STEP_DB = 8, 6
_LEAST_REASON = 0.25  # in log-odds
_REASONS: dict[tuple[WaitReason, WaitReason], tuple[str, ...]] = {
    ("words_complete", "words_unfinished"): ("model", "closing", "length", "cue", "question_mark"),
    ("answers_question", "awaits_answer"): ("answer", "no_answer"),
    ("voice_falls", "voice_holds"): ("fade",),
    ("detector_ends", "detector_holds"): ("detector",),
}

Signs = dict[str, float]


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def signs_of(estimate: EndEstimated, last_line: str) -> Signs:
    words, probability, fade_db = estimate.words, estimate.probability, estimate.fade_db
    cue, answered = bool(unfinished_cue(words)) or breaks_off(words), answers(last_line, words)
    plain_answer = bool(answered and not cue)
    model = 0 if probability is None else log_odds(probability) - log_odds(_USUAL_END_PROBABILITY)
    closing = _MODEL_AS_CLOSING * model
    if estimate.closing is not None:
        closing = log_odds(estimate.closing) - log_odds(_USUAL_CLOSING)
    # A few spoken words usually open a sentence, unless they answer a question.
    length_counts = fade_db is not None and not is_question(last_line)
    closes = is_question(words) or ends_in_a_particle(words)
    return {
        "spoken": fade_db is not None,
        "model": max(model, 0) if plain_answer else model,  # the model finds "two" an unlikely message
        "closing": max(closing, 0) if plain_answer else closing,
        "length": math.log(min(len(word_ends(words)), _MOST_WORDS) / _USUAL_WORDS) if length_counts else 0,
        "fade": 0 if fade_db is None else min((fade_db - _USUAL_FADE_DB) / _FADE_STEP_DB, 1.5),
        "cue": cue * (1 if probability is None or probability < UNLIKELY_END else _DOUBTED_CUE_SHARE),
        "question_mark": closes and not cue and probability is None and estimate.closing is None,
        "answer": plain_answer,
        "no_answer": answered is False,
        "detector": 0 if estimate.detector is None else log_odds(estimate.detector),
    }


def chance_of(signs: Signs) -> float:
    return 1 / (1 + math.exp(-log_odds(TYPICAL) - sum(WEIGHTS[name] * sign for name, sign in signs.items())))


def reasons_for(signs: Signs) -> list[WaitReason]:
    """The strongest first."""
    strengths = {}
    for (ends, goes_on), names in _REASONS.items():
        strength = sum(WEIGHTS[name] * signs[name] for name in names)
        if abs(strength) >= _LEAST_REASON:
            strengths[ends if strength > 0 else goes_on] = abs(strength)
    return sorted(strengths, key=lambda reason: -strengths[reason])
