"""A lesson's question for the phones in a class poll. Unlike the lesson's page, it holds no answer."""

from functools import lru_cache
from string import ascii_uppercase

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.errors import AgentError
from agent.lessons.showing import ask
from specdemo.access.capacity import queued
from specdemo.lessons.views import REMEMBERED, all_listings
from specdemo.serving.errors import translated
from specdemo.talk.forms import interface_language

_TEXT = "text/plain; charset=utf-8"
_question = lru_cache(REMEMBERED)(ask)


@require_safe
@never_cache
@queued("ballots")
def ballot(request: HttpRequest, name: str) -> HttpResponse:
    if not (listing := next((each for each in all_listings() if each.name == name), None)):
        return HttpResponse(_("There is no lesson called %(name)s.") % {"name": name[:80]}, _TEXT, 404)
    try:
        question = _question(lesson := listing.lesson(interface_language()))
    except AgentError as error:
        return HttpResponse(translated(error), _TEXT, 400)
    choices = zip(ascii_uppercase, question.choices, strict=False)
    return render(
        request, "classroom/ballot.html", {"lesson": lesson, "question": question, "choices": choices}
    )
