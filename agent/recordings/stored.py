"""A recording as the database holds it, and the conversions to and from that.

The conversions take and return mostly bytes, which are cheap to pass to the worker process and back.
"""

import io
import json
from dataclasses import dataclass
from datetime import datetime

from agent.conversation.log import Entry
from agent.errors import AgentError
from agent.recordings.file import (
    LARGEST_FILE_BYTES,
    RecordingFile,
    from_json,
    read_recording,
    tidy_name,
    to_json,
    write_recording,
)
from agent.recordings.log_check import checked_log
from agent.recordings.sound import compress
from agent.recordings.turns import turns_csv, turns_of

_FIRST_WORDS = 60  # characters
_ROOM_TO_RENAME = 1000  # bytes


@dataclass(frozen=True)
class StoredRecording:
    name: str
    recorded: datetime
    duration_ms: int
    turns: int
    simulated: bool
    log: bytes
    sound: bytes


def from_file(data: bytes) -> StoredRecording:
    return stored(read_recording(data))


def from_conversation(log: bytes, sound: bytes | None, recorded: datetime, untitled: str) -> StoredRecording:
    events = checked_log(from_json(log))
    opus = None if sound is None else compress(io.BytesIO(sound))
    return stored(RecordingFile(first_words(events) or untitled, recorded, events, opus))


def stored(file: RecordingFile) -> StoredRecording:
    if len(write_recording(file)) + _ROOM_TO_RENAME > LARGEST_FILE_BYTES:  # its export could not be imported
        raise AgentError("It is larger than %(megabytes)s MB.", megabytes=LARGEST_FILE_BYTES // 10**6)
    return StoredRecording(
        name=file.name,
        recorded=file.recorded,
        duration_ms=round(file.events[-1]["t_ms"]),
        turns=len(turns_of(file.events)),
        simulated=bool(file.events[0].get("simulated")),
        log=to_json(file.events),
        sound=file.sound or b"",
    )


def first_words(entries: list[Entry]) -> str:
    words = next((tidy_name(turn["text"]) for turn in turns_of(entries)), "")
    return f"{words[:_FIRST_WORDS].rstrip()}…" if len(words) > _FIRST_WORDS else words


def to_file(name: str, recorded: datetime, log: bytes, sound: bytes) -> bytes:
    return write_recording(RecordingFile(name, recorded, json.loads(log), sound or None))


def to_csv(log: bytes) -> bytes:
    return turns_csv(json.loads(log))
