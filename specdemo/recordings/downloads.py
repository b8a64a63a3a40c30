"""The ways out. None is cached, so that a deleted recording leaves no copy in the browser."""

import re
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.runtime.recording.file import SUFFIX, write_recording
from agent.runtime.recording.sound import MEDIA_TYPE
from agent.runtime.recording.turns import turns_csv
from specdemo.models import Recording
from specdemo.recordings.store import events_of, file_of, owned

_LONGEST_STEM = 50  # characters, of up to four bytes each


@require_safe
@never_cache
def events(request: HttpRequest, key: UUID) -> HttpResponse:
    return HttpResponse(bytes(owned(request, key).log), content_type="application/json")


@require_safe
@never_cache
def sound(request: HttpRequest, key: UUID) -> HttpResponse:
    recording = owned(request, key)
    if not recording.has_sound:
        return HttpResponse("It was saved without audio.", status=404, content_type="text/plain")
    return HttpResponse(bytes(recording.sound), content_type=MEDIA_TYPE)


@require_safe
@never_cache
def export(request: HttpRequest, key: UUID) -> HttpResponse:
    recording = owned(request, key)
    return _attachment(write_recording(file_of(recording)), "application/json", file_stem(recording) + SUFFIX)


@require_safe
@never_cache
def turns(request: HttpRequest, key: UUID) -> HttpResponse:
    recording = owned(request, key)
    return _attachment(
        turns_csv(events_of(recording)), "text/csv; charset=utf-8", f"{file_stem(recording)}.csv"
    )


def file_stem(recording: Recording) -> str:
    """The letters and digits of its name, which every file system takes."""
    return "-".join(re.findall(r"\w+", recording.name))[:_LONGEST_STEM].rstrip("-") or "recording"


def _attachment(content: bytes, media_type: str, file_name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(content, content_type=media_type, headers=headers)
