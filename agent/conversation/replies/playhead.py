"""Turns a position in a reply's audio into what has been heard."""

from collections import deque
from collections.abc import Iterable

from agent.conversation.events import ChunkFinished, ChunkStarted, Playing, WordPlayed

_SLACK_MS = 100


class Playhead:
    def __init__(self) -> None:
        self._marks: deque[tuple[float, Playing]] = deque()

    @property
    def next_mark_ms(self) -> float | None:
        return self._marks[0][0] if self._marks else None

    def start_chunk(self, request: int, at_ms: float) -> None:
        self._marks.append((at_ms, ChunkStarted(request, 0)))

    def add_words(self, request: int, start_ms: float, word_ends: Iterable[tuple[int, float]]) -> None:
        self._marks.extend((start_ms + ms, WordPlayed(request, characters)) for characters, ms in word_ends)

    def end_chunk(self, request: int, at_ms: float) -> None:
        # A voice may date its last word a little after its audio. Any later, and the audio was cut short.
        self._marks = deque((min(ms, at_ms), event) for ms, event in self._marks if ms < at_ms + _SLACK_MS)
        self._marks.append((at_ms, ChunkFinished(request)))

    def reach(self, position_ms: float, now_ms: int) -> list[Playing]:
        passed: list[Playing] = []
        while self._marks and self._marks[0][0] <= position_ms:
            mark_ms, event = self._marks.popleft()
            if isinstance(event, ChunkStarted):
                event = ChunkStarted(event.request, now_ms - round(position_ms - mark_ms))
            passed.append(event)
        return passed
