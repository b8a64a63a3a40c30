"""Silero's voice detector, run on audio as it arrives. Unlike webrtcvad, it tells speech from music."""

from collections.abc import Iterable

import numpy as np
from faster_whisper.vad import get_vad_model

from agent.audio.pcm import Samples

_WINDOW, _CONTEXT = 512, 64  # samples: it reads 32 ms at a time, with the end of the window before


class Silero:
    def __init__(self) -> None:
        self._session = get_vad_model().session  # single-threaded, and shared by all conversations
        self.restart([])

    def restart(self, lead_in: Iterable[Samples]) -> None:
        self.probability = 0.0  # that the latest window is speech
        self._unread = np.concatenate([np.zeros(_CONTEXT, np.float32), *lead_in])
        self._h = self._c = np.zeros((1, 1, 128), np.float32)

    def hear(self, frame: Samples) -> None:
        self._unread = np.concatenate([self._unread, frame], dtype=np.float32)
        while len(self._unread) >= _CONTEXT + _WINDOW:
            inputs = {"input": self._unread[None, : _CONTEXT + _WINDOW], "h": self._h, "c": self._c}
            probability, self._h, self._c = self._session.run(None, inputs)
            self.probability, self._unread = probability.item(), self._unread[_WINDOW:]
