"""Where the hosted engines send to."""

from urllib.parse import urlsplit

from agent.environment import environment
from agent.errors import AgentError

OPENAI_HOST = "api.openai.com"
EDGE_HOST = "speech.platform.bing.com"


def address_of(kind: str) -> tuple[str, str, str]:
    """An OpenAI-compatible engine's address, and the names of the variables for that address and its key.

    The two variables are chosen as a pair, so that a key is never sent to another address.
    """
    variable = environment().text
    own = (f"SPECDEMO_{kind.upper()}_BASE_URL", f"SPECDEMO_{kind.upper()}_API_KEY")
    url, key = own if any(map(variable, own)) else ("OPENAI_BASE_URL", "OPENAI_API_KEY")
    # OPENAI_BASE_URL usually names the chat server, so this key may be for it and not for OpenAI.
    if kind == "llm" and not variable(url) and variable("OPENAI_BASE_URL"):
        raise AgentError(
            "%(key)s does not go with OPENAI_BASE_URL. Put its server's address in %(url)s.", key=key, url=url
        )
    address = variable(url) or f"https://{OPENAI_HOST}/v1"
    # OpenAI's speech API is closing, so it is used only when it is named for the voice itself.
    if kind == "tts" and not variable(own[0]) and host_of(address, url) == OPENAI_HOST:
        raise AgentError(
            "Set SPECDEMO_TTS_BASE_URL to a server with /v1/audio/speech, or choose another voice. "
            "OpenAI's own has a closing date of 2027-01-06."
        )
    return address, url, key


def host_of(url: str, variable: str) -> str:
    """The part of an address that is safe to show. The rest can hold a password."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise AgentError(
        "%(variable)s must be an address that starts with http:// or https://.", variable=variable
    )
