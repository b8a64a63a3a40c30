"""Recordings in the database. Every way to one starts from its visitor."""

import json
from uuid import UUID

from django.db import DatabaseError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from agent.conversation.log import Entry
from agent.errors import AgentError
from agent.runtime.recording.file import (
    LARGEST_FILE_BYTES,
    RecordingFile,
    tidy_name,
    to_json,
    write_recording,
)
from agent.runtime.recording.turns import turns_of
from specdemo.database import check_room, exclusively
from specdemo.models import Recording

_FIRST_WORDS = 60  # characters
_ROOM_TO_RENAME = 1000  # bytes


def recordings_of(request: HttpRequest) -> QuerySet[Recording]:
    return Recording.objects.filter(visitor=request.visitor).defer("log", "sound")  # type: ignore[attr-defined]


def owned(request: HttpRequest, key: UUID) -> Recording:
    """Another browser's recording is answered like one that does not exist."""
    return get_object_or_404(recordings_of(request), pk=key)


def keep(request: HttpRequest, file: RecordingFile) -> Recording:
    if len(write_recording(file)) + _ROOM_TO_RENAME > LARGEST_FILE_BYTES:  # its export could not be imported
        raise AgentError(f"It is larger than {LARGEST_FILE_BYTES // 10**6} MB.")
    recording = Recording(
        visitor=request.visitor,  # type: ignore[attr-defined]
        name=file.name,
        recorded=file.recorded,
        duration_ms=round(file.events[-1]["t_ms"]),
        turns=len(turns_of(file.events)),
        simulated=bool(file.events[0].get("simulated")),
        has_sound=bool(file.sound),
        log=to_json(file.events),
        sound=file.sound or b"",
    )
    try:
        with exclusively("storing"):
            check_room(recording.visitor, len(recording.log) + len(recording.sound))
            recording.save(force_insert=True)  # one row, so it is there whole or not at all
        return recording
    except DatabaseError as error:
        raise AgentError(f"The database cannot be written: {error}.") from error


def events_of(recording: Recording) -> list[Entry]:
    entries: list[Entry] = json.loads(bytes(recording.log))
    return entries


def file_of(recording: Recording) -> RecordingFile:
    sound = bytes(recording.sound) or None
    return RecordingFile(recording.name, recording.recorded, events_of(recording), sound)


def name_for(entries: list[Entry]) -> str:
    """The first words, until it is renamed."""
    words = next((tidy_name(turn["text"]) for turn in turns_of(entries)), "")
    if len(words) > _FIRST_WORDS:
        return f"{words[:_FIRST_WORDS].rstrip()}…"
    return words or _("Conversation")
