"""Who may talk, upload and compare: anyone on a loopback-only server, or else whoever has the passcode."""

import ipaddress
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from agent.environment import environment
from agent.errors import AgentError

COOKIE = "specdemo_pass"
SHORTEST = 8
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # no characters that look alike on a projector


def passcode() -> str:
    """SPECDEMO_PASSCODE, or one derived from the secret key, so that all processes and restarts agree."""
    if chosen := environment().passcode:
        if len(_normalised(chosen)) < SHORTEST:
            raise AgentError(f"SPECDEMO_PASSCODE must have at least {SHORTEST} characters.")
        return chosen
    letters = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in _hmac("passcode", "")[:SHORTEST])
    return f"{letters[:4]}-{letters[4:]}"


def pass_for(guess: str) -> str:
    """The cookie's value for this passcode. Changing the passcode makes old cookies invalid."""
    return _hmac("pass", _normalised(guess)).hex()


def is_valid(cookie: str) -> bool:
    return constant_time_compare(cookie, pass_for(passcode()))


def admits(address: str, cookies: Mapping[str, str]) -> bool:
    """Checks the client's address too: under another ASGI server we do not know where it listens."""
    return (not settings.PASSCODE_REQUIRED and is_loopback(address)) or is_valid(cookies.get(COOKIE, ""))


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


def _normalised(code: str) -> str:
    """Ignores case, width and spacing: phones add capitals, and Chinese keyboards type full-width letters."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().replace("-", " ").split())


def _hmac(purpose: str, text: str) -> bytes:
    return salted_hmac(f"specdemo.{purpose}", text, algorithm="sha256").digest()
