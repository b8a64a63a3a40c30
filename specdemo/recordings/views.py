"""The list of a browser's recordings, and the page that replays one."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.recordings.file import LONGEST_NAME, tidy_name
from specdemo.recordings.downloads import file_stem
from specdemo.recordings.store import recordings_of
from specdemo.recordings.uploads import CALL_SUFFIXES, LARGEST_CALL_BYTES


@require_safe
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    return _list(request)


@require_safe
@never_cache
def replay(request: HttpRequest, key: UUID) -> HttpResponse:
    if not (recording := recordings_of(request).filter(pk=key).first()):
        return _not_here(request)
    return render(request, "recordings/replay.html", {"recording": recording, "stem": file_stem(recording)})


@require_POST
def rename(request: HttpRequest, key: UUID) -> HttpResponse:
    name = tidy_name(request.POST.get("name", ""))
    if not (recording := recordings_of(request).filter(pk=key)):
        return _not_here(request)
    if not 0 < len(name) <= LONGEST_NAME:
        return _list(request, _("A name must have 1 to %(most)s characters.") % {"most": LONGEST_NAME}, 400)
    recording.update(name=name)
    return redirect("recordings:index")


@require_POST
def delete(request: HttpRequest, key: UUID) -> HttpResponse:
    deleted, _by_model = recordings_of(request).filter(pk=key).delete()
    return redirect("recordings:index") if deleted else _not_here(request)


def _not_here(request: HttpRequest) -> HttpResponse:
    problem = _("That recording was deleted, or belongs to another browser. To share one, export it.")
    return _list(request, problem, 404)


def _list(request: HttpRequest, problem: str = "", status: int = 200) -> HttpResponse:
    limits = {
        "longest_name": LONGEST_NAME,
        "largest_bytes": LARGEST_CALL_BYTES,
        "call_suffixes": CALL_SUFFIXES,
    }
    context = {"recordings": recordings_of(request), "problem": problem, **limits}
    return render(request, "recordings/list.html", context, status=status)
