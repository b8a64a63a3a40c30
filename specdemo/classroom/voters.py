"""Gives each browser one vote, without telling who it is.

The cookie is not the visitor's, because that one is stored beside a browser's recordings and bookings.
"""

import hashlib
import re
import secrets
from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse

COOKIE = "specdemo_voter"
_A_WEEK_S = 7 * 24 * 3600


def voter_from(cookies: Mapping[str, str]) -> str | None:
    voter = cookies.get(COOKIE, "")
    return voter if re.fullmatch("[0-9a-f]{32}", voter) else None


def remember_voter(request: HttpRequest, response: HttpResponse) -> None:
    """Renews the cookie too, so that it cannot expire during a class."""
    voter = voter_from(request.COOKIES) or secrets.token_hex(16)
    response.set_cookie(COOKIE, voter, _A_WEEK_S, secure=request.is_secure(), httponly=True, samesite="Lax")


def pseudonym(voter: str, poll_key: str) -> str:
    """The only trace of a voter that is stored. It differs in each poll, so two votes cannot be linked."""
    return hashlib.sha256(f"{poll_key} {voter}".encode()).hexdigest()[:20]
