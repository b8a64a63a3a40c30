"""Hidden reads and expected results, in real time and with real tools. The wait ends when a test says so."""

import asyncio

import numpy as np
import pytest

from agent import (
    PERSONAS,
    Desk,
    Engines,
    MemoryRecords,
    Persona,
    Runner,
    Settings,
    Sound,
    ToolCall,
    expects,
    read_only,
)
from agent.conversation.events import TurnEnded
from agent.live.typist import NoRecogniser, Typist


class Caller:
    """Makes one call, and then says its result."""

    def __init__(self, name, **arguments):
        self.call = ToolCall(name, arguments)

    async def generate(self, chat, job):
        yield self.call if chat.messages[-1].role == "user" else chat.messages[-1].text


class Hum:
    async def speak(self, text, language, job):
        yield Sound(np.full(240, 0.1, np.float32))


class Talk:
    def __init__(self, persona, llm, language="en"):
        self.entries, self.records, self.logged = [], MemoryRecords(), asyncio.Event()
        self.runner = Runner(
            Engines(NoRecogniser(), llm, Hum(), {}),
            persona,
            Settings(wait_ms=5000, turn_detection="silence"),
            on_entry=self.log,
            on_audio=lambda pcm: None,
            language=language,
            records=self.records,
        )

    def log(self, entry):
        self.entries.append(entry)
        self.logged.set()

    def of(self, kind):
        return [entry for entry in self.entries if entry["type"] == kind]

    async def until(self, kind, count=1):
        async with asyncio.timeout(20):
            while len(self.of(kind)) < count:
                self.logged.clear()
                await self.logged.wait()

    async def draft(self):
        typist = Typist(self.runner)
        typist.type(0, "Yes, please.")
        typist.pause()
        await self.until("draft_ready")

    async def confirm(self):
        self.runner.feed(TurnEnded())
        await self.until("reply_finished")
        await self.runner.close()
        return self.of("reply_finished")[0]["heard"]


def agent_with(tool):
    return Persona("shop", {"en": "Shop"}, {"en": "Help."}, {"en": "Hello."}, functions=[tool])


@read_only
def count_jobs(desk: Desk) -> str:
    return f"There are {len(desk.rows('job'))}."


async def test_a_read_runs_hidden_and_once():
    talk = Talk(agent_with(count_jobs), Caller("count_jobs"))
    await talk.draft()
    assert [entry["text"] for entry in talk.of("tts_requested")] == ["There are 0."]
    assert await talk.confirm() == "There are 0."
    assert len(talk.of("tool_started")) == 1


async def test_a_draft_is_discarded_when_the_records_that_it_read_change():
    talk = Talk(agent_with(count_jobs), Caller("count_jobs"))
    await talk.draft()
    talk.records.add("job", {})
    await talk.until("draft_ready", 2)
    assert await talk.confirm() == "There are 1."
    assert [entry["reason"] for entry in talk.of("draft_discarded")] == ["records_changed"]


async def test_a_tool_that_is_wrongly_marked_as_a_read_cannot_write_the_records():
    @read_only
    def add_job(desk: Desk) -> str:
        desk.records.add("job", {})

    talk = Talk(agent_with(add_job), Caller("add_job"))
    await talk.draft()
    assert "tried to change the records" in await talk.confirm()
    assert talk.records.all == []


@pytest.mark.parametrize(
    ("expected", "requests"),
    [(lambda coats: f"{coats} coats.", 2), (lambda coats: "No paint.", 3), (lambda coats: 1 / 0, 2)],
    ids=["right", "wrong", "broken"],
)
async def test_an_act_runs_once_after_confirmation_and_its_real_result_is_heard(expected, requests):
    runs = []

    @expects(expected)
    def paint(coats: int) -> str:
        runs.append(coats)
        return f"{coats} coats."

    talk = Talk(agent_with(paint), Caller("paint", coats=2))
    await talk.draft()
    assert runs == []
    assert await talk.confirm() == "2 coats."
    assert runs == [2]
    assert len(talk.of("llm_requested")) == requests


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("persona", "llm"),
    [
        ("cafe", Caller("place_order", drink="latte")),
        ("restaurant", Caller("book_table", people=2, time="8 pm")),
    ],
)
async def test_a_built_in_act_is_told_by_its_draft_and_written_only_after_confirmation(
    persona, llm, language
):
    talk = Talk(PERSONAS[persona], llm, language)
    await talk.draft()
    assert talk.records.all == []
    assert await talk.confirm() == talk.of("tool_expected")[0]["text"]
    assert len(talk.records.all) == 1
    assert len(talk.of("llm_requested")) == 2


@pytest.mark.parametrize(("tool", "runs"), [("tell_date", 1), ("explain_discard", 0)])
async def test_the_assistant_reads_the_clock_hidden_but_not_the_log(tool, runs):
    talk = Talk(PERSONAS["assistant"], Caller(tool))
    await talk.draft()
    assert len(talk.of("tool_started")) == runs
    await talk.runner.close()
