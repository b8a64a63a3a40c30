from agent.audio.levels import waveform_level
from agent.conversation import log
from agent.conversation.driver import Driver

STEP_MS = 20
STEPS_IN_AN_ENTRY = 5


class Waveform:
    """Logs the loudness of 10 ms frames, a few steps at a time."""

    def __init__(self, driver: Driver, source: str) -> None:
        self._driver = driver
        self._source = source
        self._start_ms = 0
        self._frames: list[float] = []

    def add(self, at_ms: int, db: float) -> None:
        if at_ms - self._start_ms > 2 * STEP_MS * STEPS_IN_AN_ENTRY:  # the audio had stopped
            self._frames = []
        if not self._frames:
            self._start_ms = max(0, at_ms)
        self._frames.append(db)
        if len(self._frames) == 2 * STEPS_IN_AN_ENTRY:
            steps = map(max, self._frames[::2], self._frames[1::2])
            levels: list[float] = [waveform_level(db) for db in steps]
            self._frames = []
            self._driver.emit(
                log.Levels(source=self._source, at_ms=self._start_ms, step_ms=STEP_MS, levels=levels)
            )
