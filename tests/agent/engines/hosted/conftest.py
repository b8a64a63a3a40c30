import os
import socket

import edge_tts.communicate
import pytest

from agent.engines.selection import Selection
from agent.live.pool import EnginePool
from tests.support.stand_in import KEY, stand_in


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Any look-up of, or connection to, another host is stopped before it is made, and fails the test."""
    reached_for, getaddrinfo, connect = [], socket.getaddrinfo, socket.socket.connect

    def check(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            reached_for.append(host)
            raise OSError(f"The tests may not reach {host}")

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest, **more: check(host) or getaddrinfo(host, *rest, **more)
    )
    monkeypatch.setattr(
        socket.socket, "connect", lambda self, address: check(address[0]) or connect(self, address)
    )
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    assert reached_for == []


@pytest.fixture
def service(monkeypatch):
    with stand_in() as service:
        monkeypatch.setenv("OPENAI_BASE_URL", service.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setattr(edge_tts.communicate, "WSS_URL", service.edge_url)
        yield service


@pytest.fixture
def hosted(service):
    """Loads the real clients, as the environment is at that moment."""
    return lambda **more: EnginePool().engines(Selection(stt="openai", llm="openai", tts="edge", **more))
