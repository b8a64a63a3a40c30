from functools import cache

import pytest

from agent.live.tool_calls import rows_for, run_call
from agent.models.embedder import Embedder
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.intents.acts import ActReader
from agent.personas.intents.dialogue import decide
from agent.personas.registry import BUILT_IN
from agent.text.chat import Message


@pytest.fixture(scope="session")
def talk():
    """The understanding alone, with the real embedder. It returns the rows and the agent's last line."""
    embed = Embedder.load().embed
    reader = cache(lambda name: ActReader(BUILT_IN[name].tools, BUILT_IN[name].sheet, embed))

    async def talk(name, *turns, records=None):
        language, tools = "en" if turns[-1].isascii() else "zh", BUILT_IN[name].tools
        desk, messages = Desk(records or MemoryRecords(), language), []
        for turn in turns:
            messages.append(Message("user", turn))
            decision = decide(messages, reader(name), await rows_for(tools, desk), language)
            lines = [decision.text]
            for call in decision.calls:
                messages += [Message("assistant", "", call), result := await run_call(call, tools, desk)]
                lines.append(result.text)
            messages.append(Message("assistant", " ".join(lines).strip()))
        return [record.details for record in desk.records.all if not record.cancelled], messages[-1].text

    return talk
