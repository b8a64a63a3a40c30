"""Tells the speaker from the voices behind them, by loudness.

A soft syllable of the speaker's can be as quiet as another voice. So a segment needs a loud sound to start,
and a softer one keeps it going, unless another voice was heard lately. All times are in frames.
"""

import heapq
from collections import deque

from agent.audio.levels import SILENCE_DB

LENIENT_DB, STRICT_DB = 14, 9  # how far below the speaker's level a sound can still be theirs
_MEMORY_FRAMES = 300  # of the speaker's speech
_LOUD_FRAMES = 20  # the speaker's level is the one that this many of those frames reach
_OTHER_VOICE_FRAMES = 30  # this much quiet speech is another voice
_CROWDED_FRAMES = 1000  # another voice is expected for this long after it was heard
# The level is forgotten after this long with no voice, or this long with only other voices.
_SILENT_FRAMES, _ABSENT_FRAMES = 300, 2000


class Foreground:
    def __init__(self) -> None:
        self.level_db = SILENCE_DB
        self._levels: deque[float] = deque(maxlen=_MEMORY_FRAMES)
        self._crowded_for = self._silent_for = self._absent_for = self._other_voice_for = 0

    @property
    def crowded(self) -> bool:
        """Whether something was heard behind the speaker lately."""
        return self._crowded_for > 0

    def is_loud_enough(self, db: float, *, to_start: bool) -> bool:
        return db >= self.level_db - (STRICT_DB if to_start or self.crowded else LENIENT_DB)

    def hear_speaker(self, db: float) -> None:
        self._levels.append(db)
        self._silent_for = self._absent_for = self._other_voice_for = 0
        if len(self._levels) >= _LOUD_FRAMES:
            self.level_db = heapq.nlargest(_LOUD_FRAMES, self._levels)[-1]

    def hear_other_voice(self) -> None:
        self._silent_for = 0
        self._other_voice_for += 1
        if self._other_voice_for >= _OTHER_VOICE_FRAMES:
            self.expect_background()

    def expect_background(self) -> None:
        self._crowded_for = _CROWDED_FRAMES

    def advance(self, echo_db: float, replying: bool) -> None:
        """One frame passes. The speaker may move back or hand over, so their level is not kept for ever."""
        self._crowded_for -= 1
        if not replying or echo_db < self.level_db - 2 * LENIENT_DB:  # a louder echo could hide a voice
            self._silent_for += 1
        if replying:
            return
        self._absent_for += 1
        if self._silent_for >= _SILENT_FRAMES or self._absent_for >= _ABSENT_FRAMES:
            self._levels.clear()
            self.level_db = SILENCE_DB
            self._crowded_for = self._other_voice_for = 0
