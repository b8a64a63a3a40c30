"""The speaker's side of the runner: it paces a reply's audio and follows how much has been heard.

A reply has three positions. What was `sent` runs ahead of what the client's sound device has `taken`,
which moves in real time. What was heard, the `position`, comes later still: by the device's latency.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from agent.audio.echo import EchoModel
from agent.audio.levels import SILENCE_DB, decibels
from agent.audio.pcm import SPEAKING_RATE, Samples, to_pcm
from agent.audio.voice_activity import FRAME_MS
from agent.conversation.driver import Driver
from agent.conversation.replies.playhead import Playhead
from agent.engines.protocols import Sound
from agent.live.waveform import Waveform
from agent.text.words import word_ends

AHEAD_MS = 300
TICK_MS = 20
PIECE_MS = 60  # sending a frame at every tick would cost a full server too much processor time
SILENT_CLIENT_MS = 1500  # after this long without a report, a client is assumed to play in real time
ECHO_AHEAD_MS = 120  # covers the time until the next report
_PER_MS = SPEAKING_RATE // 1000


@dataclass
class ChunkAudio:
    """One chunk's audio. It stays on the server until the machine says to play it."""

    request: int
    text: str
    sounds: deque[Sound] = field(default_factory=deque)
    finished: bool = False
    start_ms: float | None = None  # in the reply's audio
    has_word_ends: bool = False


class Player:
    """Plays one reply."""

    def __init__(
        self, driver: Driver, reply: int, send: Callable[[bytes], None], echo: EchoModel, *, reports: bool
    ) -> None:
        self.reply = reply
        self._driver = driver
        self._send = send
        self._echo = echo
        self._reports = reports
        self._chunks: deque[ChunkAudio] = deque()
        self._audio: Samples = np.zeros(0, np.float32)
        self._levels: list[float] = []  # of its whole frames, as far as they were needed
        self._playhead = Playhead()
        self._waveform = Waveform(driver, "agent")
        self._sent_ms = self._taken_ms = self._position_ms = self._drawn_ms = self._drawn_at_ms = 0
        self._ticked_ms = self._moved_ms = driver.now_ms()  # when `taken` and the position were last known
        self._paused = self._stopped = False
        self._timer: asyncio.TimerHandle | None = None

    @property
    def unplayed_ms(self) -> int:
        return self._length_ms - self._taken_ms

    def queue(self, chunk: ChunkAudio) -> None:
        self._chunks.append(chunk)
        self.advance()

    def set_paused(self, paused: bool) -> None:
        now_ms = self._driver.now_ms()
        self._move(now_ms)
        self._paused, self._moved_ms = paused, now_ms

    def report(self, position_ms: float) -> None:
        if self._reports and round(position_ms) > self._position_ms:
            self._position_ms = min(round(position_ms), self._sent_ms)
            self._moved_ms = self._driver.now_ms()
            self._expect_echo()
            self.advance()

    def stop(self) -> None:
        self._stopped = True
        if self._timer:
            self._timer.cancel()

    def advance(self) -> None:
        if self._stopped:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(TICK_MS / 1000, self.advance)
        now_ms = self._driver.now_ms()
        self._move(now_ms)
        self._take_sounds()
        if not self._paused:
            self._send_ahead()
        if not self._reports:
            self._expect_echo()
        for event in self._playhead.reach(self._position_ms, now_ms):
            self._driver.feed(event)

    def _move(self, now_ms: int) -> None:
        passed_ms, self._ticked_ms = 0 if self._paused else now_ms - self._ticked_ms, now_ms
        self._taken_ms = min(self._sent_ms, max(self._taken_ms + passed_ms, self._position_ms))
        if self._paused or self._position_ms == self._sent_ms:
            self._moved_ms = now_ms
        elif not self._reports or now_ms - self._moved_ms > SILENT_CLIENT_MS:
            self._reports, self._position_ms, self._moved_ms = False, self._taken_ms, now_ms
        while self._drawn_ms + FRAME_MS <= self._position_ms:
            at_ms = now_ms - (self._position_ms - self._drawn_ms)
            # After a pause, a client reports early what its device has still to play.
            self._drawn_at_ms = max(at_ms, self._drawn_at_ms + FRAME_MS) if self._paused else at_ms
            self._waveform.add(self._drawn_at_ms, self._level_at(self._drawn_ms))
            self._drawn_ms += FRAME_MS

    def _expect_echo(self) -> None:
        """Includes all that the device has taken, because that plays on after a pause or a flush."""
        if not self._paused:
            until_ms = max(self._taken_ms, self._position_ms) + ECHO_AHEAD_MS
            levels = [self._level_at(ms) for ms in range(self._position_ms, until_ms, FRAME_MS)]
            self._echo.play(self._moved_ms, levels)

    def _level_at(self, ms: int) -> float:
        frame, size = ms // FRAME_MS, FRAME_MS * _PER_MS
        for new in range(len(self._levels), min(frame + 1, len(self._audio) // size)):
            self._levels.append(decibels(self._audio[new * size : (new + 1) * size]))
        return self._levels[frame] if frame < len(self._levels) else SILENCE_DB

    def _send_ahead(self) -> None:
        # Counted from what was heard, the device's latency would use up the lead, and it would stutter.
        until_ms = min(self._taken_ms + AHEAD_MS, self._length_ms)
        if until_ms > self._sent_ms and until_ms >= min(self._sent_ms + PIECE_MS, self._length_ms):
            self._send(to_pcm(self._audio[self._sent_ms * _PER_MS : until_ms * _PER_MS]))
            self._sent_ms = until_ms

    @property
    def _length_ms(self) -> int:
        return len(self._audio) // _PER_MS

    def _take_sounds(self) -> None:
        while self._chunks:
            chunk = self._chunks[0]
            if chunk.start_ms is None:
                chunk.start_ms = self._length_ms
                self._playhead.start_chunk(chunk.request, chunk.start_ms + 1)
            while chunk.sounds:
                sound = chunk.sounds.popleft()
                self._audio = np.concatenate([self._audio, sound.samples])
                self._playhead.add_words(chunk.request, chunk.start_ms, sound.word_ends)
                chunk.has_word_ends |= bool(sound.word_ends)
            if not chunk.finished:
                return
            if not chunk.has_word_ends:
                ends = estimate_word_ends(chunk.text, self._length_ms - chunk.start_ms)
                self._playhead.add_words(chunk.request, chunk.start_ms, ends)
            self._playhead.end_chunk(chunk.request, self._length_ms)
            self._chunks.popleft()


def estimate_word_ends(text: str, duration_ms: float) -> list[tuple[int, float]]:
    """As if every character took the same time to say."""
    return [(end, duration_ms * end / len(text)) for end in word_ends(text)]
