from urllib.parse import urlsplit

import pytest

from agent.engines.hosted.openai_service import service_for
from agent.errors import AgentError
from tests.support.proxy import proxy_to
from tests.support.serving import free_port

FAR = "http://llm.test/v1"  # only the proxy is ever connected to


async def ask():
    server, messages = service_for("llm"), [{"role": "user", "content": "Hello."}]
    async with server.client, server.request("any"):
        stream = await server.client.chat.completions.create(model="any", messages=messages, stream=True)
        return "".join([part.choices[0].delta.content or "" async for part in stream if part.choices])


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks", "http"])
async def test_a_server_on_loopback_needs_no_proxy_and_a_far_one_uses_it(service, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{free_port()}")
    assert (reply := await ask())
    with proxy_to(urlsplit(service.url).port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy}")
        monkeypatch.setenv("OPENAI_BASE_URL", FAR)
        assert await ask() == reply


@pytest.mark.parametrize("scheme", ["socks5", "http"])
async def test_a_dead_proxy_is_named_without_its_password(monkeypatch, scheme):
    proxy = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("HTTP_PROXY", f"{scheme}://me:secret@{proxy}")
    monkeypatch.setenv("OPENAI_BASE_URL", FAR)
    with pytest.raises(AgentError, match=rf"llm.test through the proxy at {proxy}\. .* HTTP_PROXY"):
        await ask()
