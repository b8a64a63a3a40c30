"""Switches the class poll on and off. These need the passcode, as making a watch link does."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from specdemo.poll import store
from specdemo.visitors import visitor_of
from specdemo.watch.views import link_context


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    return render(request, "poll/invitation.html", link_context(request, store.start(visitor_of(request))))


@require_POST
def end(request: HttpRequest) -> HttpResponse:
    store.end(visitor_of(request))
    return HttpResponse(status=204)


@require_POST
def talk(request: HttpRequest) -> HttpResponse:
    """The teacher is on the Talk page, so the phones should show the live timeline."""
    store.show_talk(visitor_of(request))
    return HttpResponse(status=204)
