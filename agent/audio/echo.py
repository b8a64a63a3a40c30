"""Estimates how loud the agent's own voice is in the microphone. It learns while the agent speaks.

Echo is the played sound, delayed and quieter. For each possible delay, the coupling is a low quantile of the
heard level minus the played level. The user's voice can only add to what is heard, so it hardly moves that
quantile. At a wrong delay, the quantile soon becomes too low to matter.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.audio.levels import SILENCE_DB
from agent.audio.voice_activity import FRAME_MS

DELAYS = 50  # frames: from the speaker, through the room and the browser, back to here
MARGIN_DB = 5
FIRST_GUESS_DB = -18  # the coupling at first. If it were higher, early interruptions would be missed
_MEMORY_FRAMES, _FEWEST_FRAMES = 400, 100
_QUANTILE = 0.2
_ESTIMATE_EVERY_FRAMES = 4
_LOUD_DB = -30
_JITTER_FRAMES = 3
_REVERBERATION_DB_A_FRAME = 2
_ABOUT_EACH_DELAY = np.arange(DELAYS)[:, None] + np.arange(2 * _JITTER_FRAMES + 1)


class EchoModel:
    def __init__(self) -> None:
        self._played: dict[int, float] = {}  # by frame of the conversation's clock
        self._heard: deque[float] = deque(maxlen=2 * _JITTER_FRAMES + 1)
        self._differences = np.full((DELAYS, _MEMORY_FRAMES), np.inf, np.float32)
        self._couplings = np.full(DELAYS, float(FIRST_GUESS_DB))
        self._frames_learnt = 0
        self._echo_db = SILENCE_DB

    def play(self, at_ms: int, levels: Sequence[float]) -> None:
        """The loudness of each frame that plays from `at_ms` on."""
        first = at_ms // FRAME_MS
        self._played = {frame: db for frame, db in self._played.items() if frame > first - 2 * DELAYS}
        self._played.update(enumerate(levels, first))

    def hear(self, at_ms: int, db: float) -> float:
        """Learn from one frame of the microphone, and say up to what loudness it may be echo."""
        self._heard.append(db)
        frame = at_ms // FRAME_MS
        self._echo_db = max(SILENCE_DB, self._echo_db - _REVERBERATION_DB_A_FRAME)
        if self._played and frame - DELAYS - _JITTER_FRAMES < max(self._played):
            ages = range(-_JITTER_FRAMES, DELAYS + _JITTER_FRAMES)
            played = np.array([self._played.get(frame - age, SILENCE_DB) for age in ages])
            self._learn(played[2 * _JITTER_FRAMES :])  # centred on the frames in `_heard`
            about = played[_ABOUT_EACH_DELAY].max(axis=1)
            self._echo_db = max(self._echo_db, float((about + self._couplings).max()))
        return self._echo_db + MARGIN_DB

    def _learn(self, played: NDArray[np.float64]) -> None:
        if played.max() < _LOUD_DB:
            return
        differences = np.where(played > _LOUD_DB, max(self._heard) - played, np.inf)
        self._differences[:, self._frames_learnt % _MEMORY_FRAMES] = differences
        self._frames_learnt += 1
        if self._frames_learnt % _ESTIMATE_EVERY_FRAMES == 1:
            self._estimate()

    def _estimate(self) -> None:
        ordered = np.sort(self._differences[:, : self._frames_learnt])
        counts = np.isfinite(ordered).sum(axis=1)
        quantiles = ordered[np.arange(DELAYS), (counts * _QUANTILE).astype(int)]
        # With few frames, a high estimate may come from the user's voice, so only a low one is trusted.
        self._couplings = np.where(counts >= _FEWEST_FRAMES, quantiles, np.minimum(quantiles, FIRST_GUESS_DB))
