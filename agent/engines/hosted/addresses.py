"""Where hosted engines send things."""

from urllib.parse import urlsplit

from agent.errors import AgentError

OPENAI_HOST = "api.openai.com"
EDGE_HOST = "speech.platform.bing.com"


def host_of(url: str, variable: str) -> str:
    """All of an address that may be shown: the rest of it can hold a password."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        pass
    raise AgentError(f"{variable} must be an address that starts with http:// or https://.")
