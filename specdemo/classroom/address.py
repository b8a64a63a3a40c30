"""The address at which an audience can reach this server."""

import ipaddress
import re

import ifaddr
from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

from specdemo.access.passcode import is_loopback

_VIRTUAL_ADAPTER = re.compile("docker|br-|veth|virbr|vmnet|bridge|u?tun|Hyper-V|VirtualBox|VMware")


def origin_for_audience(request: HttpRequest) -> tuple[str, bool]:
    """The origin, and whether other computers can reach it.

    A presenter uses localhost even when serving a room, since the microphone needs that or HTTPS.
    """
    host, port = split_domain_port(request.get_host())
    if is_loopback(host) and "*" in settings.ALLOWED_HOSTS:
        host = _own_address() or host
    return f"{request.scheme}://{host}{f':{port}' if port else ''}", not is_loopback(host)


def _own_address() -> str | None:
    """This computer's address on its local network."""
    adapters = (each for each in ifaddr.get_adapters() if not _VIRTUAL_ADAPTER.match(each.nice_name))
    addresses = [ipaddress.ip_address(str(ip.ip)) for adapter in adapters for ip in adapter.ips if ip.is_IPv4]
    return next((str(found) for found in addresses if not (found.is_loopback or found.is_link_local)), None)
