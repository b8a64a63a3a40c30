"""Chooses the proxy for an address, for downloads and for hosted engines.

httpx2's own choice sends loopback through the proxy, and fails on a proxy that it would not even use.
"""

import re
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx2

from agent.errors import AgentError


@dataclass(frozen=True)
class Proxy:
    url: httpx2.URL
    variable: str

    @property
    def host(self) -> str:
        """The part of the address that is safe to show. The rest can hold a password."""
        return self.url.netloc.decode()


def proxy_for(address: str | httpx2.URL) -> Proxy | None:
    """The proxy in HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or the system's settings. None means direct."""
    url, settings = httpx2.URL(address), getproxies()
    scheme = url.scheme if settings.get(url.scheme) else "all"
    if not settings.get(scheme) or _is_this_computer(url.host) or _is_exempt(url, settings.get("no", "")):
        return None
    return _parse(settings[scheme].strip(), f"{scheme.upper()}_PROXY")


def _parse(text: str, variable: str) -> Proxy:
    # Desktops write socks://, and Python reads Windows' setting as socks4://, whatever the proxy speaks.
    text = re.sub(r"(?i)^socks\w*://", "socks5://", text if "://" in text else f"http://{text}")
    try:
        url = httpx2.URL(text)
        if url.scheme in ("http", "https", "socks5") and url.host and 0 < (url.port or 1) < 2**16:
            return Proxy(url, variable)
    except httpx2.InvalidURL:
        pass
    raise AgentError(
        "%(variable)s must be an address that starts with http://, https:// or socks5://.", variable=variable
    )


def _is_this_computer(host: str) -> bool:
    name = host.removesuffix(".").rpartition(".")[2]
    networks = ("127.0.0.0/8", "::1", "::ffff:127.0.0.0/104", "0.0.0.0", "::")  # servers print the last two
    return name == "localhost" or any(_is_in(host, network) for network in networks)


def _is_exempt(url: httpx2.URL, no_proxy: str) -> bool:
    """urllib knows names, and the system's own list. NO_PROXY may also have patterns and networks."""
    entries = [entry.strip().lower() for entry in no_proxy.split(",")]
    return bool(proxy_bypass(url.netloc.decode())) or any(
        entry in ("*", f"{url.scheme}://{url.host}", f"{url.scheme}://{url.netloc.decode()}")
        or (entry.startswith("*.") and url.host.endswith(entry[1:]))
        or _is_in(url.host, entry.strip("[]"))
        for entry in entries
    )


def _is_in(host: str, network: str) -> bool:
    try:
        return ip_address(host) in ip_network(network, strict=False)
    except ValueError:
        return False
