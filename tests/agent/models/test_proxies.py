import os

import pytest

from agent.errors import AgentError
from agent.models.proxies import proxy_for


@pytest.fixture
def chosen(monkeypatch):
    """The proxy for an address under these variables. Nothing is connected to."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def choose(address, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        proxy = proxy_for(address)
        return proxy and (proxy.variable, proxy.url.scheme, proxy.host)

    return choose


@pytest.mark.parametrize(
    "host", ["localhost", "LocalHost.", "llm.localhost", "127.0.0.1", "127.9.8.7", "[::1]", "0.0.0.0"]
)
def test_this_computer_is_reached_directly_even_if_the_proxy_is_nonsense(chosen, host):
    assert chosen(f"http://{host}:11434/v1", HTTP_PROXY="ftp://[") is None


@pytest.mark.parametrize("host", ["localhost.test", "notlocalhost", "127.0.0.1.test", "192.0.2.1"])
@pytest.mark.parametrize("scheme", ["socks", "socks5", "SOCKS5H"])
def test_any_other_host_goes_through_socks(chosen, scheme, host):
    proxy = f"{scheme}://me:secret@proxy.test:1080/"
    assert chosen(f"https://{host}", all_proxy=proxy) == ("ALL_PROXY", "socks5", "proxy.test:1080")


def test_the_proxy_of_the_scheme_comes_first(chosen):
    both = {"ALL_PROXY": "socks5://all.test:1", "HTTPS_PROXY": "secure.test:2"}
    assert chosen("https://llm.test", **both) == ("HTTPS_PROXY", "http", "secure.test:2")
    assert chosen("http://llm.test", **both) == ("ALL_PROXY", "socks5", "all.test:1")


@pytest.mark.parametrize(
    ("entry", "exempt", "other"),
    [
        ("school.test", "llm.school.test", "highschool.test"),
        ("*.school.test", "llm.school.test:8000", "school.test"),
        ("llm.test:8000", "llm.test:8000", "llm.test:9000"),
        ("http://llm.test", "llm.test", "tts.test"),
        ("192.0.2.0/28", "192.0.2.7:8000", "192.0.2.70"),
        ("2001:db8::/64", "[2001:db8::5]", "[2001:db8:1::5]"),
    ],
)
def test_no_proxy_exempts_only_what_it_lists(chosen, entry, exempt, other):
    assert chosen(f"http://{exempt}/v1", HTTP_PROXY="proxy.test", NO_PROXY=f"a.test, {entry},") is None
    assert chosen(f"http://{other}/v1")


@pytest.mark.parametrize(
    "proxy", ["ftp://me:secret@proxy.test", "http://", "proxy.test:x", "proxy.test:99999"]
)
def test_a_proxy_that_is_no_address_is_named_but_not_shown(chosen, proxy):
    with pytest.raises(AgentError, match=r"^HTTPS_PROXY must be an address .* socks5://\.$"):
        chosen("https://llm.test", HTTPS_PROXY=proxy)
