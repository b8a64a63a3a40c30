"""The part of More in which a visitor pastes a persona."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from agent.errors import AgentError
from agent.personas.toml_file import LARGEST_BYTES
from specdemo.access.visitors import visitor_of
from specdemo.serving import pasted_personas
from specdemo.serving.errors import translated
from specdemo.serving.personas import unloaded_files
from specdemo.talk.forms import TalkForm


@require_POST
def paste(request: HttpRequest) -> HttpResponse:
    """A persona with a mistake changes nothing: the last one stays, and so does the text in the box."""
    try:
        persona = pasted_personas.store(visitor_of(request), request.POST.get("text", ""))
    except AgentError as error:
        return render(request, "talk/pasted.html", {**pasting(request), "mistake": translated(error)})
    news = _("Ready. It is chosen under “Talk to”: speak or type to it.")
    return _changed(request, TalkForm.remembered(request, persona=persona.name), news)


@require_POST
def remove(request: HttpRequest) -> HttpResponse:
    pasted_personas.remove(visitor_of(request))
    return _changed(request, TalkForm.remembered(request), _("Removed. Its text stays here until you leave."))


def pasting(request: HttpRequest) -> dict[str, Any]:
    return {
        "pasted_text": pasted_personas.text_of(visitor_of(request)),
        "largest_bytes": str(LARGEST_BYTES),
        "largest_persona": f"{LARGEST_BYTES:,}",
        "unloaded_files": unloaded_files(),
    }


def _changed(request: HttpRequest, form: TalkForm, news: str) -> HttpResponse:
    response = render(request, "talk/pasted.html", {**pasting(request), "form": form, "news": news})
    form.remember(response)
    return trigger_client_event(response, "agents-changed", after="swap")
