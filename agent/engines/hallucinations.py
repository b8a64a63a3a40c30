"""Whisper writes a sentence for every cough and keyboard. These checks tell its words from its inventions.

Its own no-speech probability does not separate them, so Silero's voice detector gives a second opinion:
the less that hears a voice, the surer Whisper has to be of its words.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
from faster_whisper.vad import get_vad_model

from agent.audio.pcm import Samples
from agent.models.whisper import Decoded

_FRAME = 512  # Silero's: 32 ms
_VOICED = 0.5
_MIN_VOICED_FRAMES = 3
_CLEARLY_VOICED = 0.9  # coughs and laughter come close to it; a mumbled word may stay below it

# Mean log-probabilities.
_CONFIDENT = -0.9
_HOPELESS = -1.5

_SOUND_TAG = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|（[^）]*）?|【[^】]*】?|\*[^*]*\*|♪[^♪]*♪|[♪♫\ufffd]")


class Voicing(Enum):
    ABSENT = auto()
    DOUBTFUL = auto()
    CLEAR = auto()


def voicing_of(samples: Samples) -> Voicing:
    # Silero's wrapper overwrites the end of its input, so it gets a copy that ends in a spare frame.
    probabilities = get_vad_model()(np.pad(samples, (0, -len(samples) % _FRAME + _FRAME)))
    if np.count_nonzero(probabilities > _VOICED) < _MIN_VOICED_FRAMES:
        return Voicing.ABSENT
    return Voicing.CLEAR if probabilities.max() > _CLEARLY_VOICED else Voicing.DOUBTFUL


def is_confident(decoded: Decoded) -> bool:
    """A loop is likely at every step, so only a transcript that ends can be confident."""
    return decoded.ended and decoded.mean_log_probability > _CONFIDENT


def believable_tokens(decoded: Decoded, voicing: Voicing) -> Sequence[int]:
    if is_confident(decoded):
        return decoded.tokens
    if voicing is not Voicing.CLEAR or decoded.mean_log_probability < _HOPELESS:
        return []
    return decoded.tokens if decoded.ended else _without_loop(decoded.tokens)


def without_sound_tags(text: str) -> str:
    """`text` without the likes of "[Music]" and "(coughs)", or "" if it has no words besides."""
    text = " ".join(_SOUND_TAG.sub("", text).split())
    return text if any(character.isalnum() for character in text) else ""


def _without_loop(tokens: list[int]) -> list[int]:
    """Up to the end of the first round of the phrase that `tokens` end by repeating."""
    shortest = tokens
    for period in range(1, len(tokens) // 2 + 1):
        end = len(tokens)
        while end > period and tokens[end - 1] == tokens[end - 1 - period]:
            end -= 1
        if len(tokens) - end >= period:
            shortest = min(shortest, tokens[:end], key=len)
    return shortest
