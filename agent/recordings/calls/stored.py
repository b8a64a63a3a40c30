"""Converts an uploaded call for the database. It runs in a worker process."""

import io
from datetime import datetime
from pathlib import Path

from agent.errors import Phrase
from agent.recordings.calls.recording import read_call
from agent.recordings.stored import StoredRecording, stored


def from_call(
    file: Path | bytes, name: str, recorded: datetime, channel: int
) -> tuple[StoredRecording, list[Phrase]]:
    """The recording, and the notes on what looks wrong in it."""
    call = read_call(io.BytesIO(file) if isinstance(file, bytes) else file, name, recorded, channel)
    return stored(call.recording), call.notes
