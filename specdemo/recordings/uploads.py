"""Save, on the Talk page, and Import. Each answers with a link, or with the reason for refusing."""

from collections.abc import Sequence
from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from agent.errors import AgentError, Phrase
from agent.recordings.calls.stored import from_call
from agent.recordings.file import LARGEST_FILE_BYTES
from agent.recordings.sound import LARGEST_UPLOAD_BYTES
from agent.recordings.stored import StoredRecording, from_conversation, from_file
from specdemo.access.capacity import queued
from specdemo.recordings import workers
from specdemo.recordings.store import keep
from specdemo.serving.errors import translated

CALL_SUFFIXES = (
    ".aac",
    ".aif",
    ".aiff",
    ".au",
    ".caf",
    ".flac",
    ".m4a",
    ".mka",
    ".mp3",
    ".mp4",
    ".oga",
    ".ogg",
    ".opus",
    ".wav",
    ".webm",
)
LARGEST_CALL_BYTES = 160_000_000  # within what the server takes in one request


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
def import_file(request: HttpRequest) -> HttpResponse:
    """Calls have a queue of their own, so that no recording file waits behind them."""
    is_call = any(str(file.name).lower().endswith(CALL_SUFFIXES) for file in request.FILES.getlist("file"))
    try:
        return _import_call(request) if is_call else _import_recording(request)
    except AgentError as error:
        return _refusal(_("The file was not imported. %(reason)s") % {"reason": translated(error)})


@queued("uploads")
def _import_recording(request: HttpRequest) -> HttpResponse:
    file = _upload(request, "file", LARGEST_FILE_BYTES)
    return _kept(request, workers.imports_and_exports.run(from_file, file))


@queued("uploads")
def _import_call(request: HttpRequest) -> HttpResponse:
    if (channel := request.POST.get("channel", "1")) not in ("1", "2"):
        raise AgentError("channel must be 1 or 2.")
    file = _uploaded(request, "file", LARGEST_CALL_BYTES)
    # The worker reads a large file from the disk. Copying it there would hold up the conversations.
    source = Path(file.temporary_file_path()) if isinstance(file, TemporaryUploadedFile) else file.read()
    return _kept(request, *workers.calls.run(from_call, source, str(file.name), timezone.now(), int(channel)))


def _upload(request: HttpRequest, field: str, largest_bytes: int) -> bytes:
    return bytes(_uploaded(request, field, largest_bytes).read())


def _uploaded(request: HttpRequest, field: str, largest_bytes: int) -> "UploadedFile[bytes]":
    if not (files := request.FILES.getlist(field)):
        raise AgentError("%(field)s is missing; it must be an uploaded file.", field=field)
    if (files[0].size or 0) > largest_bytes:
        raise AgentError(
            "%(field)s is larger than %(megabytes)s MB.", field=field, megabytes=largest_bytes // 10**6
        )
    return files[0]


def _kept(request: HttpRequest, stored: StoredRecording, notes: Sequence[Phrase] = ()) -> HttpResponse:
    recording = keep(request, stored)
    answer = {"name": recording.name, "url": recording.get_absolute_url()}
    return JsonResponse({**answer, "notes": [translated(note) for note in notes]}, status=201)


def _refusal(message: str) -> HttpResponse:
    return HttpResponse(message, status=400, content_type="text/plain; charset=utf-8")
