import asyncio

import pytest

from agent.live.tool_calls import run_call
from agent.personas.desk import Desk
from agent.text.chat import ToolCall
from specdemo.serving.personas import personas
from specdemo.talk.rows import DatabaseRecords

SOURCE = """
import threading
from dataclasses import replace
from agent.personas.desk import Desk
from agent.personas.persona import Persona
from agent.personas.tools import cued_by

@cued_by("jot")
async def note(desk: Desk, words: str) -> str:
    desk.records.save(replace(desk.records.add("note", {}), details={"words": words}))
    return desk.records.latest("note").details["words"]

async def block() -> str:
    block.began.set()
    return str(block.released.wait(5))

block.began, block.released = threading.Event(), threading.Event()
E = {"en": "x"}
PERSONA = Persona("clerk", E, E, E, functions=[note, block])
"""


@pytest.fixture
def clerk(tmp_path, monkeypatch):
    (tmp_path / "clerk.py").write_text(SOURCE, encoding="utf-8")
    monkeypatch.setenv("SPECDEMO_PERSONAS", str(tmp_path))
    return personas.__wrapped__()["clerk"]


@pytest.mark.django_db(transaction=True)
async def test_an_async_tool_uses_the_database(clerk):
    result = await run_call(ToolCall("note", {"words": "tea"}), clerk.tools, Desk(DatabaseRecords("a"), "en"))
    assert (result.text, result.failed, clerk.tools[0].cues.verbs) == ("tea", False, ("jot",))


async def test_an_async_tool_that_blocks_leaves_the_conversations_running(clerk):
    block = clerk.functions[1]
    call = asyncio.create_task(run_call(ToolCall("block"), clerk.tools, Desk(DatabaseRecords("a"), "en")))
    await asyncio.to_thread(block.began.wait, 5)
    block.released.set()
    assert (await call).text == "True"
