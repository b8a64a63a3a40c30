"""Save, on the Talk page, and Import. Each answers with a link, or with the reason for refusing."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent.errors import AgentError
from agent.recordings.file import LARGEST_FILE_BYTES
from agent.recordings.sound import LARGEST_UPLOAD_BYTES
from agent.recordings.stored import StoredRecording, from_conversation, from_file
from specdemo.access.capacity import queued
from specdemo.recordings import workers
from specdemo.recordings.store import keep
from specdemo.serving.errors import translated


@require_POST
@queued("uploads")
def save(request: HttpRequest) -> HttpResponse:
    try:
        log = _upload(request, "events", LARGEST_FILE_BYTES)
        sound = _upload(request, "sound", LARGEST_UPLOAD_BYTES) if "sound" in request.FILES else None
        stored = workers.saves.run(from_conversation, log, sound, timezone.now(), _("Conversation"))
        return _kept(request, stored)
    except AgentError as error:
        return _refusal(_("The conversation was not saved. %(reason)s") % {"reason": translated(error)})


@require_POST
@queued("uploads")
def import_file(request: HttpRequest) -> HttpResponse:
    try:
        file = _upload(request, "file", LARGEST_FILE_BYTES)
        return _kept(request, workers.imports_and_exports.run(from_file, file))
    except AgentError as error:
        return _refusal(_("The file was not imported. %(reason)s") % {"reason": translated(error)})


def _upload(request: HttpRequest, field: str, largest_bytes: int) -> bytes:
    if not (files := request.FILES.getlist(field)):
        raise AgentError("%(field)s is missing; it must be an uploaded file.", field=field)
    if (files[0].size or 0) > largest_bytes:
        raise AgentError(
            "%(field)s is larger than %(megabytes)s MB.", field=field, megabytes=largest_bytes // 10**6
        )
    return bytes(files[0].read())


def _kept(request: HttpRequest, stored: StoredRecording) -> HttpResponse:
    recording = keep(request, stored)
    return JsonResponse({"name": recording.name, "url": recording.get_absolute_url()}, status=201)


def _refusal(message: str) -> HttpResponse:
    return HttpResponse(message, status=400, content_type="text/plain; charset=utf-8")
