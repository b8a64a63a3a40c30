"""The Talk page, and the parts of it that the server fills in."""

import json
from typing import Any

from channels.db import database_sync_to_async
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from agent.audio.files import wav_bytes
from agent.audio.pcm import SPEAKING_RATE
from agent.errors import AgentError
from specdemo.access.visitors import visitor_of
from specdemo.serving.engines import engine_pool
from specdemo.serving.errors import translated
from specdemo.talk.engine_status import readiness
from specdemo.talk.forms import PRESETS, SayForm, TalkForm
from specdemo.talk.model_choices import model_choices
from specdemo.talk.pasting import pasting
from specdemo.talk.row_panel import shown
from specdemo.talk.rows import rows_of
from specdemo.talk.sentences import clear, counts_of


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    form = TalkForm.remembered(request)
    offered = {**pasting(request), "model_choices": [] if engine_pool.lessons_only else model_choices()}
    return render(
        request, "talk/page.html", {**_controls(form), **offered, **_rows(request), **readiness(form)}
    )


@require_POST
def check_settings(request: HttpRequest) -> HttpResponse:
    """Answers with the updated controls. A field that is refused keeps its last value; the others change."""
    preset = PRESETS.get(request.POST.get("preset", ""))
    sent = TalkForm({**request.POST.dict(), **(preset.values if preset else {})}, visitor_of(request))
    sent.is_valid()
    form = TalkForm.remembered(request, **sent.cleaned_data)
    refusal = _("%(name)s: %(error)s It is still %(value)s.")
    errors = [
        refusal % {"name": field.label, "error": error, "value": form.cleaned_data[field.name]}
        for field in sent
        for error in field.errors
    ]
    # The page has the documents panel if it sent that panel's switch. An upload may be under way in it.
    library = {"library_changed": form.reads_documents != ("rag" in request.POST)}
    response = render(
        request, "talk/checked.html", {**_controls(form), **readiness(form), **library, "errors": errors}
    )
    form.remember(response)
    return trigger_client_event(response, "choices-checked", after="swap")


@require_safe
@never_cache
def rows(request: HttpRequest) -> HttpResponse:
    return render(request, "talk/rows.html", _rows(request))


@require_safe
@never_cache
def sentences(request: HttpRequest) -> HttpResponse:
    newest_first = list(reversed(counts_of(visitor_of(request)).items()))
    return render(request, "talk/sentences.html", {"sentences": newest_first})


@require_POST
def clear_sentences(request: HttpRequest) -> HttpResponse:
    clear(visitor_of(request))
    return render(request, "talk/sentences.html")


@require_POST
async def say(request: HttpRequest) -> HttpResponse:
    """What a discarded draft would have said. The talk socket never carries that."""
    form = SayForm(request.POST)
    if not form.is_valid():
        return _refusal(_("That text is empty or too long to say."), 400)
    chosen = await database_sync_to_async(TalkForm.remembered)(
        request, language=form.cleaned_data["language"]
    )
    try:
        samples = await engine_pool.speak(form.cleaned_data["text"], chosen.selection)
    except AgentError as error:
        return _refusal(translated(error), 503)
    return HttpResponse(wav_bytes(samples, SPEAKING_RATE), content_type="audio/wav")


def _refusal(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")


def _controls(form: TalkForm) -> dict[str, Any]:
    return {"form": form, "presets": PRESETS, "choices": json.dumps(form.socket_choices)}


def _rows(request: HttpRequest) -> dict[str, Any]:
    return {"rows": [shown(row) for row in rows_of(visitor_of(request))]}
