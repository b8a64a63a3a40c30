"""Takes frames from Pipecat, and passes each to the reader once, with its time."""

import asyncio
import os
from importlib.metadata import version
from typing import Any

from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver
from pipecat.services.llm_service import LLMService

from specdemo_observer.pipecat.frames import Reader, Reading, reading_of
from specdemo_observer.pipecat.log import Log
from specdemo_observer.pipecat.reply import Request
from specdemo_observer.recording import Recording, logger

DETECTOR_LAG_MS = 3000  # the longest that a voice detector is taken to need, to report the end of speech


class Observer(BaseObserver):
    """Records one pipeline. `path` is a file or a folder. `words=False` leaves the words out."""

    def __init__(self, path: str | os.PathLike[str], *, words: bool = True) -> None:
        super().__init__()
        self._recording = Recording(path, "pipecat", version("pipecat-ai"), words=words)
        self.path = self._recording.path  # another one if the file existed, and None if it cannot be written
        self._log = Log(self._recording)
        self._reader = Reader(self._log)
        self._clock_started_ms: float | None = None
        self._directions: dict[tuple[type, Any], Any] = {}
        self._held: list[tuple[int, Reading, Any, Any]] = []
        self._requests: dict[Any, tuple[int, Request | None]] = {}  # each model's latest, and its frame's id
        self._done: dict[Any, tuple[int, int]] = {}  # each model's last finished context, and the time

    async def on_push_frame(self, data: Any) -> None:
        with self._recording.guard():
            if (reading := reading_of(data.frame.__class__)) and self._is_news(data):
                self._take(self._ms(data.timestamp, data.source), reading, data.frame, data.source)

    async def on_process_frame(self, data: Any) -> None:
        with self._recording.guard():
            if isinstance(data.frame, frames.LLMContextFrame) and isinstance(data.processor, LLMService):
                self._take(self._ms(data.timestamp, data.processor), self._ask, data.frame, data.processor)
            elif isinstance(data.frame, frames.StartFrame) and isinstance(data.processor, LLMService):
                data.processor.add_event_handler("on_after_process_frame", self._note_done)
                if not (data.processor.metrics_enabled and data.processor.usage_metrics_enabled):
                    logger.warning(
                        "Drafts' first tokens and all token counts are recorded only with "
                        "PipelineParams(enable_metrics=True, enable_usage_metrics=True)"
                    )

    async def cleanup(self) -> None:
        with self._recording.guard():
            self._release()
            self._log.now_ms = max(self._log.now_ms, self._recording.now_ms())
            self._reader.conversation.close()
        await asyncio.to_thread(self._recording.close)  # other calls may share this loop
        await super().cleanup()

    def _is_news(self, data: Any) -> bool:
        """A frame is pushed again at each hop, and many have a twin that travels the other way."""
        frame = data.frame
        if isinstance(frame, frames.TTSTextFrame):  # it is the speaker's push that says when it was played
            return True
        if not data.first_push:
            return False
        if isinstance(frame, frames.SystemFrame) or frame.broadcast_sibling_id is not None:
            return bool(
                self._directions.setdefault((type(frame), data.source), data.direction) == data.direction
            )
        return True

    def _ms(self, timestamp_ns: int, processor: Any) -> int:
        if self._clock_started_ms is None:
            self._clock_started_ms = self._recording.now_ms() - processor.get_clock().get_time() / 1e6
        return round(self._clock_started_ms + timestamp_ns / 1e6)

    def _take(self, t_ms: int, reading: Reading, frame: Any, source: Any) -> None:
        """A recogniser can end a turn before the voice detector says when its speech ended. Wait for that."""
        ends_turn = isinstance(frame, frames.UserStoppedSpeakingFrame) or (
            type(frame).__name__ == "LLMContextUserTurnFrame" and not getattr(frame, "speculation", False)
        )
        if self._held and isinstance(frame, frames.VADUserStoppedSpeakingFrame):
            self._held.insert(0, (self._held[0][0], reading, frame, source))
            self._release()
        elif self._held or (ends_turn and self._reader.conversation.speech.sounding):
            self._held.append((t_ms, reading, frame, source))
            if t_ms - self._held[0][0] > DETECTOR_LAG_MS:
                self._release()
        else:
            self._read(t_ms, reading, frame, source)

    def _release(self) -> None:
        held, self._held = self._held, []
        for push in held:
            self._read(*push)

    def _read(self, t_ms: int, reading: Reading, frame: Any, source: Any) -> None:
        with self._recording.guard():
            self._log.now_ms = max(self._log.now_ms, t_ms)
            reading(self._reader, frame, source)

    def _ask(self, reader: Reader, frame: Any, model: Any) -> None:
        self._requests[model] = (frame.id, reader.ask(frame, model))
        self._match(model)

    def _note_done(self, model: Any, frame: Any) -> None:
        """No frame says that a hidden request has ended. So the model calls this, ahead of the queue."""
        if isinstance(frame, frames.LLMContextFrame):
            with self._recording.guard():
                self._done[model] = (frame.id, self._recording.now_ms())
                self._match(model)

    def _match(self, model: Any) -> None:
        (asked, request), (done, done_ms) = (
            self._requests.get(model, (0, None)),
            self._done.get(model, (0, 0)),
        )
        if request and request.hidden and asked == done:
            request.done_ms = done_ms
