"""Cuts the silence around a voice's audio, so that a reply starts at once and its chunks join well."""

import numpy as np

from agent.audio.pcm import SPEAKING_RATE, Samples

_AUDIBLE = 0.01
_SENTENCE_PAUSE, _PHRASE_PAUSE = SPEAKING_RATE // 4, SPEAKING_RATE // 12


class Trimmer:
    """Drops the silence before the speech, and holds back silence that may turn out to be its end."""

    def __init__(self) -> None:
        self.started = False
        self.skipped_ms = 0.0
        self.held: Samples = np.zeros(0, np.float32)

    def add(self, samples: Samples) -> Samples:
        audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
        start = 0 if self.started else int(audible[0]) if len(audible) else len(samples)
        self.skipped_ms += 1000 * start / SPEAKING_RATE
        if not len(audible):
            self.held = np.concatenate([self.held, samples[start:]])
            return samples[:0]
        speech = np.concatenate([self.held, samples[start : audible[-1] + 1]])
        self.started, self.held = True, samples[audible[-1] + 1 :]
        return speech

    def pause_after(self, text: str) -> Samples:
        """As much of the closing silence as belongs after `text`."""
        return self.held[: _SENTENCE_PAUSE if text.rstrip().endswith(tuple(".!?。！？")) else _PHRASE_PAUSE]
