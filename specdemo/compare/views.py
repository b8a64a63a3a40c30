import json
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.conversation.settings import CHOICES
from agent.engines.selection import destination, drafter
from agent.errors import AgentError
from specdemo.compare.consumers import LONGEST_S
from specdemo.compare.forms import RepeatsForm, SweepForm
from specdemo.serving.engines import engine_pool
from specdemo.talk.engine_status import readiness
from specdemo.talk.forms import CHOICE_LABELS, TalkForm


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    if engine_pool.lessons_only:
        return render(request, "compare/lessons_only.html")
    form = TalkForm.remembered(request)
    context = {
        "form": form,
        "sweep": SweepForm(),
        "repeating": RepeatsForm(),
        "choices": json.dumps(form.socket_choices),
        "modes": {mode: CHOICE_LABELS[mode] for mode in CHOICES["mode"]},
        "longest_s": LONGEST_S,
    }
    return render(request, "compare/page.html", context | _readiness(request))


@require_safe
@never_cache
def models(request: HttpRequest) -> HttpResponse:
    return render(request, "compare/models.html", _readiness(request))


def _readiness(request: HttpRequest) -> dict[str, Any]:
    """The state of the models for the samples, which are English if the chosen language needs a download."""
    context = readiness(TalkForm.remembered(request))
    if context["status"].missing or context["status"].errors:
        context = readiness(TalkForm.remembered(request, language="en"))
    # The persona is chosen on this page, so the privacy notice always covers the librarian's documents.
    hosts = context["status"].destinations
    with suppress(AgentError):  # the socket reports a bad address
        if host := hosts.get("llm") or destination(drafter()):
            hosts["documents"] = host
    return context
