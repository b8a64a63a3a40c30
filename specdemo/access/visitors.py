"""Tells browsers apart by a random cookie. There are no accounts."""

import re
import secrets
from collections.abc import Awaitable, Callable, Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.decorators import async_only_middleware

COOKIE = "specdemo_visitor"
_TEN_YEARS_S = 10 * 365 * 24 * 3600
View = Callable[[HttpRequest], Awaitable[HttpResponse]]


def visitor_from(cookies: Mapping[str, str]) -> str:
    """A client without the cookie is a new visitor."""
    known = cookies.get(COOKIE, "")
    return known if re.fullmatch("[0-9a-f]{32}", known) else secrets.token_hex(16)


def visitor_of(request: HttpRequest) -> str:
    return str(request.visitor)  # type: ignore[attr-defined]


@async_only_middleware
def visitor_middleware(get_response: View) -> View:
    async def with_visitor(request: HttpRequest) -> HttpResponse:
        visitor = request.visitor = visitor_from(request.COOKIES)  # type: ignore[attr-defined]
        response = await get_response(request)
        if request.COOKIES.get(COOKIE) != visitor:
            secure = request.is_secure()
            response.set_cookie(COOKIE, visitor, _TEN_YEARS_S, secure=secure, httponly=True, samesite="Lax")
        return response

    return with_visitor
