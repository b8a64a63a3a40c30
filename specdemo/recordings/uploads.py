"""The two ways in: Save on the Talk page, and Import. Each answers with a link, or with the reason."""

from typing import BinaryIO, cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent.errors import AgentError
from agent.runtime.recording.file import LARGEST_FILE_BYTES, RecordingFile, from_json, read_recording
from agent.runtime.recording.log_check import checked_log
from agent.runtime.recording.sound import LARGEST_UPLOAD_BYTES, compress
from specdemo.recordings.store import keep, name_for
from specdemo.serving.room import one_of_the_uploads


@require_POST
@one_of_the_uploads
def save(request: HttpRequest) -> HttpResponse:
    try:
        events = checked_log(from_json(_upload(request, "events", LARGEST_FILE_BYTES).read()))
        sound = (
            compress(_upload(request, "sound", LARGEST_UPLOAD_BYTES)) if "sound" in request.FILES else None
        )
        return _kept(request, RecordingFile(name_for(events), timezone.now(), events, sound))
    except AgentError as error:
        return _refusal(_("The conversation was not saved. %(reason)s") % {"reason": error})


@require_POST
@one_of_the_uploads
def import_file(request: HttpRequest) -> HttpResponse:
    try:
        return _kept(request, read_recording(_upload(request, "file", LARGEST_FILE_BYTES).read()))
    except AgentError as error:
        return _refusal(_("The file was not imported. %(reason)s") % {"reason": error})


def _upload(request: HttpRequest, field: str, largest_bytes: int) -> BinaryIO:
    if not (files := request.FILES.getlist(field)):
        raise AgentError(f"{field} is missing; it must be an uploaded file.")
    if (files[0].size or 0) > largest_bytes:
        raise AgentError(f"{field} is larger than {largest_bytes // 10**6} MB.")
    return cast(BinaryIO, files[0].file)


def _kept(request: HttpRequest, file: RecordingFile) -> HttpResponse:
    recording = keep(request, file)
    return JsonResponse({"name": recording.name, "url": recording.get_absolute_url()}, status=201)


def _refusal(message: str) -> HttpResponse:
    return HttpResponse(message, status=400, content_type="text/plain; charset=utf-8")
