"""How loud the agent's own voice should be in the microphone, learnt while it speaks."""

from collections import deque
from statistics import median

from agent.audio.levels import SILENCE_DB

LONGEST_DELAY_MS = 450  # from the speaker, through the room and the browser, back to here
MARGIN_DB = 6
FIRST_GUESS_DB = -10  # of the coupling: loud speakers, until the room has been heard
WINDOW_MS = 500
LEARN_EVERY_MS = 100
_AUDIBLE_DB = -45


class EchoModel:
    def __init__(self) -> None:
        self._played: deque[tuple[int, float]] = deque()
        self._heard: deque[tuple[int, float]] = deque()
        self._couplings: deque[float] = deque(maxlen=40)
        self._learnt_ms = 0

    def play(self, now_ms: int, db: float) -> None:
        _remember(self._played, now_ms, db, WINDOW_MS + LONGEST_DELAY_MS)

    def hear(self, now_ms: int, db: float) -> None:
        _remember(self._heard, now_ms, db, WINDOW_MS)
        if now_ms < self._learnt_ms + LEARN_EVERY_MS:
            return
        # Only sound that was played long enough ago is sure to have come back.
        settled_db = _loudest(self._played, now_ms - WINDOW_MS - 100, now_ms - LONGEST_DELAY_MS)
        if settled_db > _AUDIBLE_DB:
            self._learnt_ms = now_ms
            played_db = _loudest(self._played, now_ms - WINDOW_MS - LONGEST_DELAY_MS, now_ms)
            self._couplings.append(_loudest(self._heard, now_ms - WINDOW_MS, now_ms) - played_db)

    def ceiling_db(self, now_ms: int) -> float:
        """Sound up to this loud may be echo."""
        played_db = _loudest(self._played, now_ms - LONGEST_DELAY_MS, now_ms)
        if played_db == SILENCE_DB:
            return SILENCE_DB
        # The median forgets the moments when the user spoke too.
        return played_db + (median(self._couplings) if self._couplings else FIRST_GUESS_DB) + MARGIN_DB


def _remember(levels: deque[tuple[int, float]], now_ms: int, db: float, for_ms: int) -> None:
    levels.append((now_ms, db))
    while levels[0][0] < now_ms - for_ms:
        levels.popleft()


def _loudest(levels: deque[tuple[int, float]], from_ms: int, until_ms: int) -> float:
    return max((db for ms, db in levels if from_ms <= ms <= until_ms), default=SILENCE_DB)
