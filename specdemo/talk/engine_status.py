"""Whether the engines have loaded, and what the visitor can do until then."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.engines.selection import DETECTOR, Selection
from specdemo.serving.engines import engine_pool
from specdemo.talk.forms import TalkForm


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    if engine_pool.lessons_only:  # there is nothing to load
        return HttpResponse("lessons only", content_type="text/plain")
    ready = engine_pool.status(Selection()).ready
    return HttpResponse(
        "ready" if ready else "not ready", status=200 if ready else 503, content_type="text/plain"
    )


@require_safe
@never_cache
def progress(request: HttpRequest) -> HttpResponse:
    return _panel(request)


@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    engine_pool.retry()
    return _panel(request)


@require_POST
def download(request: HttpRequest) -> HttpResponse:
    engine_pool.download(TalkForm.remembered(request).selection)
    return _panel(request)


@require_POST
def accept_offer(request: HttpRequest) -> HttpResponse:
    engine_pool.accept_offer(TalkForm.remembered(request).selection)
    return _panel(request)


def readiness(form: TalkForm) -> dict[str, Any]:
    selection = form.selection
    status = engine_pool.status(selection)
    unfinished = sum(step.stage != "ready" for step in status.progress)
    # A model that has failed stays unfinished, and one that has just finished may not be warm yet.
    loading = unfinished > len(status.errors) or not (status.ready or status.errors or status.missing)
    return {
        "status": status,
        "detector_host": status.destinations.get(DETECTOR),
        "loading": loading,
        "spoken_language": selection.language,
        "chosen_llm": selection.llm,
        "lessons_only": engine_pool.lessons_only,
    }


def _panel(request: HttpRequest) -> HttpResponse:
    return render(request, "talk/models.html", readiness(TalkForm.remembered(request)))
