"""Reads the engines' settings and addresses from environment variables."""

import os
from urllib.parse import urlsplit

from agent.errors import AgentError

OPENAI_HOST = "api.openai.com"
EDGE_HOST = "speech.platform.bing.com"


def variable(name: str | None, default: str = "") -> str:
    return os.environ.get(name or "", "").strip() or default


def address_of(kind: str) -> tuple[str, str, str]:
    """An OpenAI-compatible engine's address, and the names of the variables for that address and its key.

    The two variables are chosen as a pair, so that a key is never sent to another address.
    """
    own = ("SPECDEMO_STT_BASE_URL", "SPECDEMO_STT_API_KEY")
    url, key = own if kind == "stt" and any(map(variable, own)) else ("OPENAI_BASE_URL", "OPENAI_API_KEY")
    return variable(url, f"https://{OPENAI_HOST}/v1"), url, key


def host_of(url: str, variable: str) -> str:
    """The part of an address that is safe to show. The rest can hold a password."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise AgentError(f"{variable} must be an address that starts with http:// or https://.")
