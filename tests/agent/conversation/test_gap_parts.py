"""Which stage each millisecond of a gap is counted for."""

import pytest

from agent.conversation import events
from agent.conversation.settings import Settings
from tests.agent.conversation.test_properties import World
from tests.support.scripting import converse, of, said

TIMING = {"final_ms": 100, "first_token_ms": 200, "tts_ms": 50, "tool_ms": 70}
ASK = said(0, 1500, "Are you open?")
BOOK = [{"say": "It is booked.", "tool": {"name": "book", "arguments": {"people": 2}}}]
OFF, INTERIM = {"mode": "off"}, {"draft_on": "interim"}


def guessed_at(at_ms, **more):
    return {**ASK, "interims": [{"at_ms": at_ms, "text": ASK["text"]}], **more}


def told(ledger):
    return ", ".join(f"{part['stage']} {part['ms']}" for part in ledger["turn"]["gap_parts"])


CASES = {
    "off": ([ASK], {"settings": OFF}, "transcript 100, idle 400, first_token 200, voice 50"),
    "a kept draft": ([ASK], {}, "transcript 100, first_token 200, voice 50, ready_early 150"),
    "a draft of text only": (
        [ASK],
        {"settings": {"mode": "llm"}},
        "transcript 100, first_token 200, ready_early 200, voice 50",
    ),
    "a draft made during the speech": (
        [guessed_at(500)],
        {"settings": INTERIM},
        "transcript 100, ready_early 400",
    ),
    "a draft begun during the speech": (
        [guessed_at(1450)],
        {"settings": INTERIM},
        "transcript 100, first_token 50, voice 50, ready_early 300",
    ),
    "a final after the draft and the wait": (
        [guessed_at(500, final_ms=800)],
        {"settings": INTERIM},
        "transcript 800",
    ),
    "a tool call": (
        [ASK],
        {"replies": BOOK},
        "transcript 100, first_token 200, ready_early 200, tool 70, first_token 200, voice 50",
    ),
    "a retried request": (
        [ASK],
        {"settings": OFF, "failing_requests": [1]},
        "transcript 100, idle 400, failed 200, first_token 200, voice 50",
    ),
    "a cough within the wait": (
        [ASK, said(1650, 1800, "")],
        {},
        "transcript 100, first_token 200, voice 50, ready_early 150",
    ),
    "a cough across the end of the wait": (
        [ASK, said(1900, 2200, "")],
        {},
        "transcript 100, first_token 200, voice 50, ready_early 150, held 300",
    ),
    "a cough after the confirmation": (
        [ASK, said(2100, 2400, "")],
        {"settings": OFF},
        "transcript 100, idle 400, first_token 200, voice 50, held 250",
    ),
    "a continued turn": (
        [ASK, said(2100, 2400, "On Sunday?")],
        {"settings": OFF},
        "transcript 100, idle 400, first_token 200, voice 50",
    ),
}


@pytest.mark.parametrize(("user", "scenario", "parts"), CASES.values(), ids=CASES)
def test_the_parts_of_a_gap(user, scenario, parts):
    assert told(of(converse(*user, timing=TIMING, **scenario), "ledger")[-1]) == parts


def test_a_typed_turn_whose_voice_fails_once():
    """As the typist does, it dates the end back to the last key, and gives the final at once."""
    world = World(Settings(wait_ms=0, turn_detection="silence"))
    for world.ms, make_event in [  # noqa: B020
        (0, lambda: events.SpeechStarted(1, 0)),
        (700, lambda: events.SpeechEnded(1, 100)),
        (700, lambda: events.Transcript(1, "Hello", final=True)),
        (740, lambda: events.Token(max(world.generations), "Hi")),
        (770, lambda: events.Token(max(world.generations), " there.")),
        (770, lambda: events.RequestFinished(max(world.generations))),
        (790, lambda: events.RequestFailed(max(world.syntheses), "broken")),
        (850, lambda: events.AudioReady(max(world.syntheses))),
        (900, lambda: events.ChunkStarted(max(world.syntheses), 860)),
    ]:
        world.feed(make_event())
    parts = "pause 600, first_token 40, first_chunk 30, failed 20, voice 60, playback 10"
    assert told(world.of("ledger")[-1]) == parts
