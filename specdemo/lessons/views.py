"""The lesson pages. They need no engine: a run is simulated when it is first asked for."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, wraps
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from agent.environment import environment
from agent.errors import AgentError
from agent.lessons.broken import BROKEN
from agent.lessons.lesson import Lesson
from agent.lessons.library import Listing, listings
from agent.lessons.showing import ask, show
from agent.lessons.sliders import SLIDERS, checked
from specdemo.access.capacity import queued
from specdemo.access.paths import may_see_paths
from specdemo.lessons import display, labels
from specdemo.serving.engines import engine_pool
from specdemo.serving.errors import translated
from specdemo.serving.policy import FRAMED_POLICY
from specdemo.talk.forms import PRESETS, TalkForm, interface_language

_queued_simulation = queued("simulations")
_NOT_UTF8 = re.compile("[\\udc80-\\udcff]")  # how Python reads the bytes of a file name that are not UTF-8
Moves = tuple[tuple[str, int], ...]
REMEMBERED = 64  # cached questions, runs and plots: students ask for the same ones, and a run never varies


def own_folder() -> Path:
    return environment().lessons or Path(settings.HOME, "lessons")


def all_listings() -> list[Listing]:
    """A file from another system may have a name that no address can hold. Its odd bytes become hex."""
    found = listings(own_folder())
    return [
        replace(each, name=_NOT_UTF8.sub(lambda byte: f"{ord(byte[0]):x}"[2:], each.name)) for each in found
    ]


def _with_lesson(view: Callable[[HttpRequest, Listing, Lesson], HttpResponse]) -> Callable[..., HttpResponse]:
    @_queued_simulation
    @wraps(view)
    def find_and_load(request: HttpRequest, name: str) -> HttpResponse:
        listing = next((listing for listing in all_listings() if listing.name == name), None)
        if not listing:
            return _refusal(request, _("There is no lesson called %(name)s.") % {"name": name[:80]}, 404)
        try:
            return view(request, listing, listing.lesson(interface_language()))
        except AgentError as error:
            return _refusal(request, translated(error), 400)

    return find_and_load


@require_safe
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    context = {
        **index_context([_card(listing) for listing in all_listings()]),
        # Other visitors are not shown the server's paths.
        "folder": own_folder() if may_see_paths(request) else "SPECDEMO_LESSONS",
    }
    return render(request, "lessons/index.html", context)


@require_safe
@never_cache
@_with_lesson
def page(request: HttpRequest, listing: Listing, lesson: Lesson) -> HttpResponse:
    everything = all_listings()
    later = (_card(other) for other in everything[everything.index(listing) + 1 :])
    context = {
        **page_context(listing, lesson),
        "next": next((card for card in later if "lesson" in card), None),
        "lessons_only": engine_pool.lessons_only,
    }
    response = render(request, "lessons/page.html", context)
    response["Content-Security-Policy"], response["X-Frame-Options"] = FRAMED_POLICY, "SAMEORIGIN"
    return response


@require_safe
@never_cache
@_with_lesson
def run(request: HttpRequest, listing: Listing, lesson: Lesson) -> HttpResponse:
    broken = request.GET.get("broken") or None
    if broken and broken not in BROKEN:
        raise AgentError(
            "broken must be one of %(choices)s, not %(given)s.",
            choices=", ".join(BROKEN),
            given=repr(broken[:40]),
        )
    return render(request, "lessons/run.html", run_context(listing, lesson, _moves(request, lesson), broken))


@require_safe
@never_cache
@_with_lesson
def plot(request: HttpRequest, listing: Listing, lesson: Lesson) -> HttpResponse:
    """Separate from `run`, because it takes many runs and the sliders should not wait for them."""
    if not lesson.plot:
        return _refusal(request, _("This lesson has no plot."), 404)
    return HttpResponse(plot_html(lesson, _moves(request, lesson)))


@require_POST
@_with_lesson
def try_live(request: HttpRequest, listing: Listing, lesson: Lesson) -> HttpResponse:
    """Opens Talk with the lesson's agent and settings. A broken safeguard is not a setting."""
    response = redirect("talk")
    invitation = lesson.invitation
    settings = {**PRESETS["classroom"].values, **invitation.settings}  # a student needs time to pause
    TalkForm.remembered(request, persona=invitation.persona, **settings).remember(response)
    return response


def index_context(cards: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "built_in": [card for card in cards if card["listing"].number],
        "own": [card for card in cards if not card["listing"].number],
    }


def page_context(listing: Listing, lesson: Lesson) -> dict[str, Any]:
    question = _question(lesson)
    return {
        **run_context(listing, lesson, (), None),
        "question": question,
        "choices": list(zip(ascii_uppercase, question.choices, strict=False)),
        "said": json.dumps([[said.text for said in case.scenario.user] for case in lesson.watched_cases]),
        "sliders": display.sliders(lesson),
        "all_sliders": list(SLIDERS),
        "safeguards": labels.SAFEGUARDS,
        "suggested_break": labels.SAFEGUARDS.get(lesson.breaks or ""),
    }


def run_context(listing: Listing, lesson: Lesson, moves: Moves, broken: str | None) -> dict[str, Any]:
    return {
        "listing": listing,
        "lesson": lesson,
        "broken": labels.SAFEGUARDS.get(broken or ""),
        **_results(lesson, moves, broken, get_language()),
    }


def plot_html(lesson: Lesson, moves: Moves) -> str:
    return _plot(lesson, moves, get_language())


def _card(listing: Listing) -> dict[str, Any]:
    try:
        return {"listing": listing, "lesson": listing.lesson(interface_language())}
    except AgentError as error:
        return {"listing": listing, "problem": translated(error)}


def _moves(request: HttpRequest, lesson: Lesson) -> Moves:
    """Only the sliders that have moved: the pause slider would otherwise even out unequal pauses."""
    given = {
        name: checked(name, request.GET[name], written)
        for name, written in lesson.sliders.items()
        if name in request.GET
    }
    return tuple((name, value) for name, value in given.items() if value != lesson.sliders[name])


_question = lru_cache(REMEMBERED)(ask)


@lru_cache(REMEMBERED)
def _results(lesson: Lesson, moves: Moves, broken: str | None, _language: str) -> dict[str, Any]:
    return display.results(lesson, show(lesson, dict(moves), broken))


@lru_cache(REMEMBERED)
def _plot(lesson: Lesson, moves: Moves, _language: str) -> str:
    assert lesson.plot
    return display.plot_svg(lesson, lesson.plot, dict(moves))


def _refusal(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.resolver_match and request.resolver_match.url_name in ("run", "plot"):
        return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
    return render(request, "lessons/refused.html", {"message": message}, status=status)
