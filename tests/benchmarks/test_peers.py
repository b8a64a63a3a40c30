"""Both frameworks play the same script. Nothing here judges a speed."""

import asyncio
import json

import pytest

from agent.errors import AgentError
from benchmarks.peers.command import check
from benchmarks.peers.script import ACT, Call, Delays, Performance, Stretch
from tests.support.commands import manage

pytestmark = pytest.mark.on_demand

CORRECTED = [Stretch(0, 1, "Hold a table for 2."), Stretch(2, 3, "Make that 4.")]


def test_a_corrected_read_costs_us_more_requests_than_it_costs_livekit():
    done = manage("bench", "livekit", "--turns", "reading", "--waits", 2000, "--repeats", 1, "--json")
    assert done.returncode == 0, done.stderr
    counts = [
        [(row[name]["llm_requests"], row[name]["tool_runs"]) for name in ("livekit", "specdemo")]
        for row in map(json.loads, done.stdout.splitlines())
    ]
    assert counts == [[(2, 1), (2, 1)], [(3, 1), (4, 2)]]


async def played(people_held, reply):
    show = Performance(CORRECTED, Delays(tool_ms=0, tts_ms=0))
    await asyncio.sleep(0.01)
    for people in people_held:
        await show.run_tool(Call(ACT, people))
    show.hear(await show.speak(reply, 16_000))
    return show


async def test_a_gap_counts_only_with_the_right_reply_and_one_right_act():
    check("It", await played([4], "Table 7 seats 4 people."))
    with pytest.raises(AgentError, match="seats 2 people"):
        check("It", await played([4], "Table 7 seats 2 people."))
    with pytest.raises(AgentError, match="with the acts"):
        check("It", await played([2, 4], "Table 7 seats 4 people."))
