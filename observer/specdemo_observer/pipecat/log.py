"""The recording, with Pipecat's clock."""

from typing import Any

from specdemo_observer.recording import Recording


class Log:
    """Observers get frames from a queue, so an entry takes the time of its frame, and not the present."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.new_id = recording.new_id
        self.now_ms = 0

    def add(self, kind: str, /, *, t_ms: int | None = None, **fields: Any) -> None:
        self.recording.add(kind, t_ms=self.now_ms if t_ms is None else t_ms, **fields)
