"""Runs a local voice over a chunk, and trims its audio so that chunks join into one reply."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import soxr

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.engines.local.pronunciation import time_words
from agent.engines.protocols import Sound
from agent.text.spoken.rewriting import Rewritten

# A sentence's sound, each part with whether it is the last. A pass that made no sound gives an empty part.
Parts = Iterable[tuple[Samples, bool]]

_MAX_PHONEMES = 200  # about 12 s. It bounds the memory of a pass, and the time for which it uses the cores.
_SPEECH_RMS = 0.11
_MAX_PEAK = 0.98
_AUDIBLE_RMS = 0.01
_FADED_RMS = 0.003  # a word ends more quietly than it starts
_FRAME = SPEAKING_RATE // 200
_RAMP = np.linspace(0, 1, SPEAKING_RATE // 500, dtype=np.float32)  # a cut without a fade would click
_PAUSE_MS_AFTER = dict.fromkeys(".!?…。！？", 280) | dict.fromkeys(",;:—，、；：", 140)
_PAUSE_MS_IN_MID_SENTENCE = 10
_CLOSING_MARKS = " \"'”’)）」』"


def speech_of(
    written: str,
    spoken: Rewritten,
    sentences: Iterable[Sequence[str]],
    synthesise: Callable[[Sequence[str]], Parts],
    rate: int,
    gain: np.float32,
) -> Iterator[Sound | None]:
    """The steps of a Worker. `sentences` are the phonemes of `spoken`."""
    passes = [part for sentence in sentences for part in _within_limit(sentence)]
    duration_ms = 0.0
    for number, phonemes in enumerate(passes, 1):
        ends_text = number == len(passes)
        pause_ms = _pause_ms_after(spoken.text if ends_text else "".join(phonemes))
        for samples, is_last in _trimmed(synthesise(phonemes), rate, gain, pause_ms):
            duration_ms += len(samples) * 1000 / SPEAKING_RATE
            word_ends = time_words(written, spoken, duration_ms) if ends_text and is_last else ()
            yield Sound(samples, word_ends) if len(samples) else None


def _trimmed(parts: Parts, rate: int, gain: np.float32, pause_ms: int) -> Parts:
    resampler = soxr.ResampleStream(rate, SPEAKING_RATE, 1)
    started = False
    for raw, is_last in parts:
        samples = resampler.resample_chunk(raw * gain, is_last).clip(-_MAX_PEAK, _MAX_PEAK)
        if not started:
            samples = _without_quiet_start(samples, _AUDIBLE_RMS)
        if is_last:
            samples = _without_quiet_start(samples[::-1], _FADED_RMS)[::-1]
            samples = np.pad(samples, (0, pause_ms * SPEAKING_RATE // 1000))
        started = started or len(samples) > 0
        yield samples, is_last


def _has_sounds(phonemes: Sequence[str]) -> bool:
    return any(character.isalpha() for character in "".join(phonemes))


def _within_limit(phonemes: Sequence[str]) -> Iterator[Sequence[str]]:
    """A sentence in parts that end after a comma if possible, and otherwise between words."""
    while len(phonemes) > _MAX_PHONEMES:
        cut = max(
            range(_MAX_PHONEMES // 2, _MAX_PHONEMES),
            key=lambda index: (phonemes[index] == " ", phonemes[index - 1] in _PAUSE_MS_AFTER, index),
        )
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    if _has_sounds(phonemes):
        yield phonemes


def _pause_ms_after(text: str) -> int:
    return _PAUSE_MS_AFTER.get(text.rstrip(_CLOSING_MARKS)[-1:], _PAUSE_MS_IN_MID_SENTENCE)


def _frame_rms(samples: Samples) -> Samples:
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    return np.asarray(np.sqrt(np.mean(frames**2, axis=1)), np.float32)


def gain_for(sample: Samples) -> np.float32:
    rms = _frame_rms(sample)
    return np.float32(_SPEECH_RMS / np.sqrt(np.mean(rms[rms >= rms.max() / 10] ** 2)))


def _without_quiet_start(samples: Samples, quiet_rms: float) -> Samples:
    loud = np.flatnonzero(_frame_rms(samples) > quiet_rms)
    if not len(loud):
        return samples[:0]
    speech = samples[loud[0] * _FRAME :]
    speech[: len(_RAMP)] *= _RAMP
    return speech
