"""The one file that a recording is exported as and imported from."""

import base64
import json
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from agent.conversation.log import Entry, Text
from agent.errors import AgentError, Phrase
from agent.recordings.field_check import check_fields, check_kind, check_version
from agent.recordings.log_check import checked_log
from agent.recordings.observed import with_ledger
from agent.recordings.sound import checked_sound
from agent.text.files import decode_text
from agent.text.validation import json_fault

KIND = "specdemo-recording"
VERSION = 1
SUFFIX = ".specdemo.json"
LONGEST_NAME = 100
LARGEST_FILE_BYTES = 50_000_000


@dataclass(frozen=True)
class RecordingFile:
    name: str
    recorded: datetime
    events: list[Entry]
    sound: bytes | None = None


def write_recording(recording: RecordingFile) -> bytes:
    """JSON with an event to a line, so that it can be searched and compared."""
    head = {
        "kind": KIND,
        "version": VERSION,
        "name": recording.name,
        "recorded": recording.recorded.isoformat(timespec="seconds"),
    }
    lines = b",\n".join(map(to_json, recording.events))
    sound = base64.b64encode(recording.sound).decode() if recording.sound else None
    return b'%b,\n"events":[\n%b\n],\n"sound":%b}\n' % (to_json(head)[:-1], lines, to_json(sound))


def read_recording(data: bytes) -> RecordingFile:
    top = from_json(data)
    check_kind(top, KIND)
    check_version(top, "version", VERSION)
    check_fields(top, name=Text, recorded=Text)
    name, recorded = tidy_name(top["name"]), _moment(top["recorded"])
    if not 0 < len(name) <= LONGEST_NAME:
        raise AgentError(
            "name must have 1 to %(most)s characters, not %(count)s.", most=LONGEST_NAME, count=len(name)
        )
    events = with_ledger(checked_log(top.get("events")))
    return RecordingFile(name, recorded, events, _sound(top.get("sound")))


def tidy_name(name: str) -> str:
    """One line, with no control character and no half of a surrogate pair."""
    return " ".join("".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name).split())


def to_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def from_json(data: bytes) -> Any:
    if len(data) > LARGEST_FILE_BYTES:
        raise AgentError("It is larger than %(megabytes)s MB.", megabytes=LARGEST_FILE_BYTES // 10**6)
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise AgentError("It is an archive. Unpack it, and choose the recording inside.")
    text = decode_text(data, Phrase("It is not a recording"))
    if not text.strip():
        raise AgentError("It is empty.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise AgentError(
            "Line %(line)s is not valid JSON: %(cause)s.", line=error.lineno, cause=json_fault(error)
        ) from None
    except (RecursionError, ValueError):
        raise AgentError("It is nested too deeply, or has a number that is too long.") from None


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise AgentError(
            "recorded must be a time such as 2030-01-31T09:00:00Z, not %(given)s.", given=repr(text[:40])
        ) from None


def _sound(encoded: Any) -> bytes | None:
    if encoded is None:
        return None
    try:
        data = base64.b64decode(encoded, validate=True)
    except (TypeError, ValueError):
        raise AgentError("sound must be base64 text, or null.") from None
    return checked_sound(data)
