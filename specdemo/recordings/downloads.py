"""A recording's downloads. None is cached, so that a deleted recording leaves no copy in the browser."""

import re
import unicodedata
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.recordings.file import SUFFIX
from agent.recordings.sound import MEDIA_TYPE
from agent.recordings.stored import to_csv, to_file
from specdemo.access.capacity import queued
from specdemo.models import Recording
from specdemo.recordings.store import owned
from specdemo.recordings.workers import imports_and_exports

_LONGEST_STEM = 50  # characters, of up to four bytes each
_queued_conversion = queued("conversions")  # one at a time, since each holds its log in memory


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
@_queued_conversion
def export(request: HttpRequest, key: UUID) -> HttpResponse:
    recording = owned(request, key)
    file = imports_and_exports.run(
        to_file, recording.name, recording.recorded, bytes(recording.log), bytes(recording.sound)
    )
    return _attachment(file, "application/json", file_stem(recording) + SUFFIX)


@require_safe
@never_cache
@_queued_conversion
def turns(request: HttpRequest, key: UUID) -> HttpResponse:
    recording = owned(request, key)
    table = imports_and_exports.run(to_csv, bytes(recording.log))
    return _attachment(table, "text/csv; charset=utf-8", f"{file_stem(recording)}.csv")


def file_stem(recording: Recording) -> str:
    """The letters of its name with their combining marks, and its digits. Every file system takes these."""
    marks = "".join(c for c in recording.name if unicodedata.category(c).startswith("M"))
    stem, end = "-".join(re.findall(rf"\w[\w{marks}]*", recording.name)), _LONGEST_STEM
    while 0 < end < len(stem) and stem[end] in marks:  # never cut between a letter and its marks
        end -= 1
    return stem[:end].rstrip("-") or "recording"


def _attachment(content: bytes, media_type: str, file_name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return HttpResponse(content, content_type=media_type, headers=headers)
