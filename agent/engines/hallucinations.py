"""Filters out the words that Whisper invents for sounds such as a cough or a keyboard.

Whisper's own no-speech probability does not find them, so Silero's voice detector is asked too. The less
voice Silero hears, the higher Whisper's probability must be for its words to be accepted.

Whisper also repeats its hint (the persona's vocabulary) when a sound is unclear, and is sure of it. So
hinted words are accepted only if they are not very unlikely without the hint.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto

import numpy as np
from faster_whisper.vad import get_vad_model

from agent.audio.pcm import Samples
from agent.models.speech.whisper import Decoded
from agent.text.words import comparable

_FRAME = 512  # Silero's: 32 ms
_VOICED = 0.5
_CLEARLY_VOICED = 0.9  # coughs and laughter come close to it; a mumbled word may stay below it
_MIN_VOICED_FRAMES = 3
_FRAMES_IN_A_SYLLABLE = 8
# In nats, over a few tokens in a row. Spoken menu words were up to 6 below the likeliest tokens without
# the hint, and a repeated hint was 12 or more below.
_MAX_SHORTFALL, _SHORTFALL_TOKENS = 7, 3
_WORDS_IN_A_QUOTATION = 3  # or Chinese characters

# Whisper learnt from subtitles, and gives these a high probability whenever it hears no words.
_COMMON_INVENTIONS = {"you", "thankyou", "thanksforwatching", "imsorry", "谢谢观看", "謝謝觀看"}
_SOUND_TAG = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|（[^）]*）?|【[^】]*】?|\*[^*]*\*|♪[^♪]*♪|[♪♫\ufffd]")


class Voicing(Enum):
    ABSENT = auto()
    BRIEF = auto()
    MUFFLED = auto()
    CLEAR = auto()


_MIN_MEAN_LOG_PROBABILITY = {
    Voicing.ABSENT: 0,
    Voicing.BRIEF: -0.9,
    Voicing.MUFFLED: -1.25,
    Voicing.CLEAR: -1.5,
}


def voicing_of(samples: Samples) -> Voicing:
    # Silero's wrapper overwrites the end of its input, so it gets a copy that ends in a spare frame.
    probabilities = get_vad_model()(np.pad(samples, (0, -len(samples) % _FRAME + _FRAME)))
    voiced_frames = np.count_nonzero(probabilities > _VOICED)
    if voiced_frames < _MIN_VOICED_FRAMES:
        return Voicing.ABSENT
    if probabilities.max() > _CLEARLY_VOICED:
        return Voicing.CLEAR
    return Voicing.MUFFLED if voiced_frames >= _FRAMES_IN_A_SYLLABLE else Voicing.BRIEF


def is_confident(decoded: Decoded) -> bool:
    """Whether the transcript would be accepted even if only a brief voice was heard."""
    return bool(believable_tokens(decoded, Voicing.BRIEF))


def is_supported(shortfalls: Sequence[float]) -> bool:
    """Whether the sound supports a hinted transcript, given `Whisper.shortfalls` without the hint."""
    runs = (shortfalls[start : start + _SHORTFALL_TOKENS] for start in range(len(shortfalls)))
    return all(sum(run) <= _MAX_SHORTFALL for run in runs)


def hinted_words(words: Iterable[str], vocabulary: Sequence[str]) -> list[str]:
    """Those of the `comparable` words that a hint of this vocabulary has."""
    hint = set(comparable(", ".join(vocabulary)))
    return [word for word in words if word in hint]


def quotes(text: str, prompt: str) -> bool:
    """Whether Whisper wrote out a part of its prompt."""
    shared = SequenceMatcher(None, comparable(text), comparable(prompt), autojunk=False).find_longest_match()
    return shared.size >= _WORDS_IN_A_QUOTATION


def believable_tokens(decoded: Decoded, voicing: Voicing) -> Sequence[int]:
    if decoded.mean_log_probability <= _MIN_MEAN_LOG_PROBABILITY[voicing]:
        return []
    if decoded.ended:
        return decoded.tokens
    # Each token of a loop has a high probability, so the score cannot show a loop.
    return _without_loop(decoded.tokens) if voicing is Voicing.CLEAR else []


def believable_words(text: str, voicing: Voicing) -> str:
    """`text` without tags such as "[Music]" and "(coughs)", or "" if what is left was not said."""
    text = " ".join(_SOUND_TAG.sub("", text).split())
    letters = "".join(filter(str.isalnum, text.lower()))
    invented = voicing is not Voicing.CLEAR and letters in _COMMON_INVENTIONS
    return text if letters and not invented else ""


def _without_loop(tokens: list[int]) -> list[int]:
    """If `tokens` end by repeating a phrase, keeps only its first occurrence."""
    shortest = tokens
    for period in range(1, len(tokens) // 2 + 1):
        end = len(tokens)
        while end > period and tokens[end - 1] == tokens[end - 1 - period]:
            end -= 1
        if len(tokens) - end >= period:
            shortest = min(shortest, tokens[:end], key=len)
    return shortest
