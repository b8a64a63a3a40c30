"""Asks for the passcode. Every page needs it, except those in OPEN_VIEWS and OPEN_APPS."""

import threading
from contextlib import suppress
from urllib.parse import urlencode

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from specdemo.access import passcode

OPEN_VIEWS = {"passcode", "health", "language", "catalogue", "classroom:watch", "classroom:qr_code", "ballot"}
OPEN_APPS = {"lessons", "recordings"}  # so that a browser can always open what it has saved
UPLOADS = {"recordings:save", "recordings:import"}
WRONG_GUESSES_A_MINUTE = 20  # from one address, which a whole class may share
_A_MONTH_S = 30 * 24 * 3600
_one_guess_at_a_time = threading.Lock()


def passcode_needed() -> str:
    return _("This needs the passcode. Open the Talk page again, and enter it.")


class PasscodeMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_view: object) -> HttpResponse | None:
        view = request.resolver_match
        name, app = (view.view_name, view.app_name) if view else ("", "")
        if name not in UPLOADS and (name in OPEN_VIEWS or app in OPEN_APPS):
            return None
        if passcode.admits(request.META.get("REMOTE_ADDR", ""), request.COOKIES):
            return None
        if request.method == "GET" and "HX-Request" not in request.headers:
            return redirect(f"{reverse('passcode')}?{urlencode({'next': request.get_full_path()})}")
        return HttpResponse(passcode_needed(), status=403, content_type="text/plain; charset=utf-8")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "passcode.html")
    cookie, guesser = passcode.pass_for(request.POST.get("passcode", "")), request.META.get("REMOTE_ADDR")
    with _one_guess_at_a_time:
        # A right guess is refused too, or the limit would not slow the guessing.
        if cache.get_or_set(f"guesses:{guesser}", 0, timeout=60) == WRONG_GUESSES_A_MINUTE:
            return _refuse(request, _("Too many wrong passcodes were entered. Try again in a minute."), 429)
        if not passcode.is_valid(cookie):
            with suppress(ValueError):  # the minute has just ended
                cache.incr(f"guesses:{guesser}")
            return _refuse(request, _("That is not the passcode."), 403)
    wanted = request.GET.get("next", "")
    response = HttpResponseRedirect(
        wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "/"
    )
    response.set_cookie(
        passcode.COOKIE, cookie, _A_MONTH_S, secure=request.is_secure(), httponly=True, samesite="Lax"
    )
    return response


def _refuse(request: HttpRequest, problem: str, status: int) -> HttpResponse:
    return render(request, "passcode.html", {"problem": problem}, status=status)
