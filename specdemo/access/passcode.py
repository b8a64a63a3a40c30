"""Who may talk, upload and compare. On loopback anyone may; beyond it, whoever has the passcode."""

import ipaddress
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from django.conf import settings
from django.utils.crypto import constant_time_compare, salted_hmac

from agent.engines.selection import variable
from agent.errors import AgentError

COOKIE = "specdemo_pass"
SHORTEST = 8
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"  # on a projector


def passcode() -> str:
    """Unless chosen, it follows from the secret key, so it holds in every process and after a restart."""
    if chosen := variable("SPECDEMO_PASSCODE"):
        if len(_plain(chosen)) < SHORTEST:
            raise AgentError(f"SPECDEMO_PASSCODE must have at least {SHORTEST} characters.")
        return chosen
    letters = "".join(_UNMISTAKABLE[byte % len(_UNMISTAKABLE)] for byte in _keyed("passcode", "")[:SHORTEST])
    return f"{letters[:4]}-{letters[4:]}"


def pass_for(guess: str) -> str:
    """The cookie's value. A new passcode voids the old one's."""
    return _keyed("pass", _plain(guess)).hex()


def is_valid(cookie: str) -> bool:
    return constant_time_compare(cookie, pass_for(passcode()))


def admits(address: str, cookies: Mapping[str, str]) -> bool:
    """The address counts too, since a server other than ours does not say where it listens."""
    return (not settings.PASSCODE_REQUIRED and is_loopback(address)) or is_valid(cookies.get(COOKIE, ""))


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


def _plain(code: str) -> str:
    """Phones capitalise, and a Chinese keyboard types full-width letters."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().replace("-", " ").split())


def _keyed(purpose: str, text: str) -> bytes:
    return salted_hmac(f"specdemo.{purpose}", text, algorithm="sha256").digest()
