"""Recordings in the database. Every query is limited to the visitor's own recordings."""

from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from agent.recordings.stored import StoredRecording
from specdemo.access.visitors import visitor_of
from specdemo.models import Recording
from specdemo.storage.database import check_room, exclusively
from specdemo.storage.failures import explaining_storage_failures


def recordings_of(request: HttpRequest) -> QuerySet[Recording]:
    return Recording.objects.filter(visitor=visitor_of(request)).defer("log", "sound")


def owned(request: HttpRequest, key: UUID) -> Recording:
    """Another browser's recording is answered like one that does not exist."""
    return get_object_or_404(recordings_of(request), pk=key)


def keep(request: HttpRequest, stored: StoredRecording) -> Recording:
    recording = Recording(visitor=visitor_of(request), has_sound=bool(stored.sound), **vars(stored))
    with explaining_storage_failures(), exclusively("storing"):
        check_room(recording.visitor, len(recording.log) + len(recording.sound))
        recording.save(force_insert=True)  # one row, so it is there whole or not at all
    return recording
