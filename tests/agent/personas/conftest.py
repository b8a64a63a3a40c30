from datetime import datetime

import pytest

from agent.live.tool_calls import run_call
from agent.personas import clock
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.dialogue.deciding import decide
from agent.personas.dialogue.model import PersonaModel
from agent.personas.registry import PERSONAS
from agent.text.chat import Message


@pytest.fixture
def new_years_eve(monkeypatch):
    """A Thursday, before the restaurant opens."""
    monkeypatch.setattr(clock, "now", lambda: datetime(2026, 12, 31, 10))


@pytest.fixture(scope="session")
def talk(engines):
    """The understanding alone, with the real embedder. It returns the rows and the agent's last line."""

    async def talk(name, *turns, records=None):
        language, tools = "en" if turns[-1].isascii() else "zh", PERSONAS[name].tools
        reader = await PersonaModel(engines.llm, PERSONAS[name]).learn_examples()
        desk, messages = Desk(records or MemoryRecords(), language), []
        for turn in turns:
            messages.append(Message("user", turn))
            decision = decide(messages, reader, desk.recent(["booking", "order"]), language, desk.writes)
            lines = [decision.text]
            for call in decision.calls:
                messages += [Message("assistant", "", call), result := await run_call(call, tools, desk)]
                lines.append(result.text)
            messages.append(Message("assistant", " ".join(lines).strip()))
        return [record.details for record in desk.records.all if not record.cancelled], messages[-1].text

    return talk
