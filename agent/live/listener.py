"""The microphone's side of the runner: audio in; speech events and transcripts out."""

from collections import deque
from collections.abc import Callable

import numpy as np

from agent.audio.echo import EchoModel
from agent.audio.levels import decibels
from agent.audio.pcm import Samples, from_pcm
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES, Segment, VoiceActivity
from agent.conversation import events
from agent.conversation.driver import Driver
from agent.engines.protocols import CLOSING, Chat, Recogniser, Speech, TurnSoFar
from agent.live.transcriber import Transcriber
from agent.live.turn_audio import TurnAudio
from agent.live.waveform import Waveform
from agent.tasks import Tasks

_FRAME_BYTES = 2 * FRAME_SAMPLES


class Listener:
    def __init__(
        self,
        driver: Driver,
        recogniser: Recogniser,
        vocabulary: tuple[str, ...],
        on_frame: Callable[[], None],
    ) -> None:
        self.echo = EchoModel()
        self.tasks = Tasks()  # by stretch
        self.microphone_on = False
        self._driver = driver
        self._recogniser = recogniser
        self._vocabulary = vocabulary
        self._on_frame = on_frame
        self._activity = VoiceActivity()
        self._waveform = Waveform(driver, "user")
        self._unread = b""
        self._lags_ms: deque[int] = deque(maxlen=50)
        self._offset_ms = 0  # the time of frame 0
        self._stretch = 0  # the id of the latest
        self._ended: dict[int, Segment] = {}  # the open turn's earlier stretches
        self._cuts = 0  # of the latest stretch, when its transcriber started
        self._turn_audio = TurnAudio(driver, getattr(recogniser, "context_seconds", 0))
        self._transcriber: Transcriber  # of the latest stretch

    @property
    def heard_ms(self) -> int:
        """The time up to which it is known whether the user spoke. A short silence is not yet a pause."""
        if not self.microphone_on:
            return self._driver.now_ms()
        return self._time_of(self._activity.frames_judged)

    def turn_so_far(self, chat: Chat) -> TurnSoFar:
        """`chat` has the open turn's words. This adds how they sounded, if they were spoken."""
        spoken = [stretch.id for stretch in self._driver.status.stretches if stretch.text]
        frames = [frame for number in spoken if number in self._ended for frame in self._ended[number].frames]
        samples = np.concatenate(frames) if frames else None
        closing = self._turn_audio.notes_on(spoken[-1]).get(CLOSING) if spoken else None
        return TurnSoFar(chat, samples, self._driver.status.last_line, closing)

    def hear(self, pcm: bytes) -> None:
        data = self._unread + pcm
        count = len(data) // _FRAME_BYTES
        self._unread = data[count * _FRAME_BYTES :]
        self._lags_ms.append(self._driver.now_ms() - (self._activity.frames_heard + count) * FRAME_MS)
        if not self.microphone_on:
            self.microphone_on, self._offset_ms = True, self._lags_ms[-1]
        elif self._driver.status.speech_end_ms is None and not self._activity.segment:
            # The next wait may follow typing, which is timed by the clock.
            self._offset_ms = min(self._lags_ms)
        for frame in from_pcm(data[: count * _FRAME_BYTES]).reshape(count, FRAME_SAMPLES):
            self._hear_frame(frame)
            self._on_frame()

    def switch_off(self) -> None:
        if stretch := self._activity.segment:
            self._activity.end_segment()
            self._end(stretch)
        self.microphone_on, self._unread = False, b""
        self._lags_ms.clear()

    def pause(self) -> None:
        """The audio will continue from where it stopped, and will not catch up as it does after a stall."""
        self._lags_ms.clear()

    def _time_of(self, frame: int) -> int:
        return self._offset_ms + frame * FRAME_MS

    def _synced_time(self, frame: int) -> int:
        # The frame that the network delayed least gives the most exact time. The offset moves only
        # between waits, so that every wait is counted in samples.
        self._offset_ms = min(self._lags_ms, default=self._offset_ms)
        return max(0, self._time_of(frame))

    def _hear_frame(self, frame: Samples) -> None:
        at_ms, db = min(self._lags_ms) + self._activity.frames_heard * FRAME_MS, decibels(frame)
        self._waveform.add(at_ms, db)
        was_silent = self._activity.segment is None
        replying = self._driver.status.replying
        if not (stretch := self._activity.hear(frame, db, self.echo.hear(at_ms, db), replying)):
            return
        if was_silent:
            if hasattr(self._recogniser, "prepare"):
                self._recogniser.prepare()
            self._stretch = self._driver.new_stretch()
            self._start_transcriber(stretch)
            self._driver.feed(events.SpeechStarted(self._stretch, self._synced_time(stretch.start_frame)))
            return
        # A streaming recogniser cannot take back audio that it has heard.
        if self._drop_other_voices() or stretch.cuts != self._cuts:
            self.tasks.cancel(self._stretch)
            self._start_transcriber(stretch)
        if stretch.ended:
            self._end(stretch)
        else:
            self._transcriber.follow(stretch, self._activity.frames_heard - stretch.true_end_frame)

    def _drop_other_voices(self) -> bool:
        """Takes out of the turn what was said behind the speaker, before their level was known."""
        in_turn = {stretch.id for stretch in self._driver.status.unanswered}
        self._ended = {number: segment for number, segment in self._ended.items() if number in in_turn}
        quiet = [number for number, segment in self._ended.items() if self._activity.was_background(segment)]
        for number in quiet:
            del self._ended[number]
            self.tasks.cancel(number)
            self._driver.feed(events.Transcript(number, "", final=True))  # if it is still awaited
            self._driver.feed(events.Corrected(number, ""))
        return bool(quiet)

    def _start_transcriber(self, stretch: Segment) -> None:
        said = [line.text for line in self._driver.status.history if line.role == "assistant"]
        speech = Speech(
            stretch.samples, self._driver.language, vocabulary=self._vocabulary, last_line="".join(said[-1:])
        )
        self._transcriber = Transcriber(
            self._driver, self._recogniser, self.tasks, self._stretch, speech, self._turn_audio
        )
        self._cuts = stretch.cuts

    def _end(self, stretch: Segment) -> None:
        self._driver.feed(events.SpeechEnded(self._stretch, self._synced_time(stretch.true_end_frame)))
        self._transcriber.finish(stretch)
        self._ended[self._stretch] = stretch
