"""The client, against a real MCP server."""

import asyncio
import sys

import psutil
import pytest
from aiohttp import web

from agent import AgentError, Desk, MemoryRecords
from agent.personas.mcp.server import McpServer
from agent.personas.mcp.settings import ServerSettings
from agent.personas.registry import persona_files
from agent.text.validation import validated
from tests.support.loopback import on_loopback
from tests.support.serving import ROOT, free_port

pytestmark = pytest.mark.slow
SHOP = str(ROOT / "tests/support/mcp_shop.py")
STDIO = {"command": sys.executable, "args": [SHOP]}
DESK = Desk(MemoryRecords(), "en")


@pytest.fixture
def server_of(tmp_path):
    """Each test also shows that closing leaves no process."""
    servers = []

    def server_of(**settings):
        servers.append(McpServer(validated(ServerSettings, settings), tmp_path))
        return servers[-1]

    yield server_of
    for server in servers:
        server.close()
    assert list(filter(psutil.pid_exists, processes(tmp_path))) == []


def processes(folder):
    return list(map(int, lines(folder / "processes")))


def lines(file):
    return file.read_text("utf-8").splitlines() if file.exists() else []


async def call(server, tool, /, **arguments):
    return await next(each for each in server.tools if each.name == tool).run(arguments, DESK)


async def failure(work):
    with pytest.raises(AgentError) as caught:
        await work
    return str(caught.value)


async def connect_when_up(server):
    async with asyncio.timeout(60):
        while True:
            try:
                return await server.connect()
            except AgentError:
                await asyncio.sleep(0.1)


async def test_an_untrusted_server_has_only_acts_and_only_the_variables_that_it_is_given(
    server_of, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    monkeypatch.setenv("SHOP_KEY", "theirs")
    server = server_of(**STDIO, env={"KEY": "$1 ${SHOP_KEY}"})
    await connect_when_up(server)
    assert [tool.read_only for tool in server.tools] == [False, False, False]
    assert await call(server, "get_stock", item="绿茶") == "We have 7 of 绿茶."
    assert "We sell no unicorns." in await failure(call(server, "order", item="unicorns"))
    assert await call(server, "get_setting", name="OPENAI_API_KEY") == "not set"
    assert await call(server, "get_setting", name="KEY") == "$1 theirs"


async def test_an_act_that_kills_the_server_is_not_sent_again_and_a_read_that_became_an_act_is_not_sent(
    server_of, tmp_path
):
    server = server_of(**STDIO, trust_read_only=True, tools=["get_stock", "order"])
    await connect_when_up(server)
    assert {tool.name: tool.read_only for tool in server.tools} == {"get_stock": True, "order": False}
    assert await failure(call(server, "order", item="crash")) == (
        "The MCP server has stopped. It may have acted, so check before you ask again."
    )
    (tmp_path / "reads-act").touch()
    assert "has changed this tool" in await failure(call(server, "get_stock", item="tea"))
    assert await call(server, "order", item="tea") == "Ordered tea."
    assert lines(tmp_path / "calls") == ["order crash", "order tea"]


async def test_a_slow_server_is_kept_and_one_that_hangs_is_replaced(server_of, tmp_path):
    server = server_of(**STDIO, timeout_s=0.6)
    await connect_when_up(server)  # its start takes longer than that, and goes on
    assert "did not answer within 0.6 s. It may have acted" in await failure(
        call(server, "order", item="slow")
    )
    assert await call(server, "order", item="tea") == "Ordered tea."
    assert len(processes(tmp_path)) == 1
    assert "did not answer" in await failure(call(server, "order", item="hang"))
    await connect_when_up(server)
    assert await call(server, "order", item="jam") == "Ordered jam."
    assert lines(tmp_path / "calls") == ["order slow", "order tea", "order hang", "order jam"]


async def test_a_server_on_loopback_may_come_late_and_come_back(server_of, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")  # loopback must go past it
    monkeypatch.setenv("SHOP_KEY", "theirs")
    server = server_of(url=f"http://127.0.0.1:{port}/mcp?key=hidden", headers={"X-Key": "${SHOP_KEY}"})
    assert await failure(server.connect()) == f"The MCP server at 127.0.0.1:{port} cannot be reached."
    for _ in range(2):
        shop = await asyncio.create_subprocess_exec(sys.executable, SHOP, str(port), cwd=tmp_path)
        try:
            await connect_when_up(server)
            assert await call(server, "get_setting", name="X-Key") == "theirs"
            assert await failure(call(server, "order", item="crash")) == (
                "The MCP server has stopped. It may have acted, so check before you ask again."
            )
        except BaseException:
            shop.kill()
            raise
        finally:
            await shop.wait()
    assert lines(tmp_path / "calls") == ["order crash"] * 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"command": "./no-shop"}, "command no-shop does not start"),
        ({"command": "./no-shop --key hidden"}, "command no-shop does not start"),
        ({"command": sys.executable, "args": ["-c", "pass"]}, "has stopped"),
        ({**STDIO, "env": {"KEY": "${NO_SHOP_KEY}"}}, "needs NO_SHOP_KEY, which is not set"),
        ({"command": sys.executable, "args": ["-c", "open(0).read()"], "timeout_s": 0.1}, "within 0.1 s"),
    ],
)
async def test_a_server_that_does_not_start_is_explained(server_of, settings, message):
    assert message in await failure(server_of(**settings).connect())


async def test_a_wrong_key_is_explained(server_of):
    async def deny(request):
        return web.Response(status=401)

    application, port = web.Application(), free_port()
    application.router.add_post("/mcp", deny)
    async with on_loopback(application, port):
        assert "denied access" in await failure(server_of(url=f"http://127.0.0.1:{port}/mcp").connect())


async def test_a_missing_extra_says_how_to_install_it(server_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "agent.personas.mcp.connection", raising=False)
    assert "pip install '.[mcp]'" in await failure(server_of(**STDIO).connect())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either a command or a url"),
        ({"command": "shop", "url": "http://localhost/mcp"}, "either a command or a url"),
        ({"url": "localhost:8000"}, "must have a url like"),
        ({"url": "http://localhost/mcp", "env": {"A": "b"}}, "only go with a command"),
        ({"command": "shop", "headers": {"A": "b"}}, "only go with a url"),
        ({"command": "shop", "trust_read_only": "no"}, "trust_read_only must be true or false"),
        ({"command": "shop", "timeout_s": 60}, "timeout_s must be above 0 and at most 9"),
    ],
)
def test_a_mistake_in_the_settings_is_named(settings, message):
    with pytest.raises(AgentError, match=message):
        validated(ServerSettings, settings)


def test_a_servers_script_beside_its_persona_is_not_run_as_one(tmp_path):
    text = 'prompt = "Be brief."\n[mcp]\ncommand = "python"\nargs = ["./server.py"]'
    for name in ("shop.toml", "server.py", "painter.py"):
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [file.name for file in persona_files(tmp_path)] == ["painter.py", "shop.toml"]
