"""A persona's file with a real MCP server, from the talk socket to the server's end."""

import json
import shutil
import sys

import psutil
import pytest

from tests.support.calling import calling
from tests.support.serving import ROOT
from tests.support.stand_in import calls, says, stand_in

PERSONA = f"""
prompt = "You keep a shop."

[mcp]
command = {json.dumps(sys.executable)}
args = ["shop.py"]
trust_read_only = true
"""


@pytest.mark.slow
async def test_a_server_that_comes_late_reads_hidden_acts_once_and_ends_with_us(tmp_path):
    (tmp_path / "shop.toml").write_text(PERSONA, encoding="utf-8")

    async def turn(text, *behaviours, until="draft_started"):
        service.chat[:] = [*behaviours, says("Fine.")]
        await call.control(type="typed", erase=0, text=text)
        await call.control(type="microphone_off")
        await call.until(until)
        sent_early = (tmp_path / "calls").read_text("utf-8").splitlines()
        await call.control(type="end_turn")
        assert (await call.until("reply_finished"))["outcome"] == "played"
        return sent_early

    with stand_in() as service, service.serving("--hosted", env={"SPECDEMO_PERSONAS": tmp_path}) as server:
        server.wait_for_engines()
        (tmp_path / "calls").touch()
        query = "persona=shop&input=typed&turn_detection=silence&wait_ms=10000"
        async with calling(server.origin, query) as call:
            await call.until("error")
            await turn("Hello.")
            shutil.copy(ROOT / "tests/support/mcp_shop.py", tmp_path / "shop.py")
            await turn("Hello again.", until="tools_changed")
            read = calls("get_stock", '{"item": "tea"}')
            assert await turn("Any tea?", read, until="tool_finished") == ["get_stock tea"]
            act = calls("order", '{"item": "crash"}')
            assert await turn("Order a crash.", act, until="draft_ready") == ["get_stock tea"]
            await turn("Order tea.", calls("order", '{"item": "tea"}'))
    assert [error["message"] for error in call.of("error")] == ["The MCP server has stopped."]
    assert [result["text"] for result in call.of("tool_finished")] == [
        "We have 7 of tea.",
        "The MCP server has stopped. It may have acted, so check before you ask again.",
        "Ordered tea.",
    ]
    assert (tmp_path / "calls").read_text("utf-8") == "get_stock tea\norder crash\norder tea\n"
    started = map(int, (tmp_path / "processes").read_text("utf-8").split())
    assert [psutil.pid_exists(process) for process in started] == [False, False]
