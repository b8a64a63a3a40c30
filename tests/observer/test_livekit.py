"""The observer in real sessions of LiveKit Agents, with scripted engines."""

from dataclasses import replace
from functools import partial

import pytest

from benchmarks.peers.script import READ, Delays, Stretch

pytestmark = pytest.mark.peers

DELAYS = Delays(first_token_ms=100, rest_ms=50, tts_ms=80, tool_ms=80, word_ms=30)
QUESTION = Stretch(200, 500, "Is there a menu?")
ANSWER = "Your question took 4 words."


@pytest.fixture
def play(tmp_path, caplog):
    """Imported late, so that the other tests can be collected without LiveKit."""
    from tests.support import livekit_runs

    yield partial(livekit_runs.play, tmp_path / "call.json", delays=DELAYS)
    assert not [record for record in caplog.get_records("call") if record.name == "specdemo_observer"]


async def test_a_kept_draft(play):
    run = await play(QUESTION)
    assert run.events[0]["settings"] == {
        "mode": "llm-tts",
        "wait_ms": 1000,
        "max_wait_ms": 1000,
        "max_drafts": 3,
    }
    assert run.fates == ["started", "kept"]
    assert run.one("draft_started")["text"] == QUESTION.text
    assert run.one("llm_requested")["hidden"]
    assert run.one("tts_requested")["hidden"]
    assert run.one("llm_token")["t_ms"] < run.one("draft_ready")["t_ms"] < run.one("draft_kept")["t_ms"]
    assert run.one("reply_finished")["heard"] == ANSWER
    assert run.one("reply_finished")["outcome"] == "played"
    assert run.figures["gap_ms"] == run.true_gap
    assert run.figures["saved_ms"] == run.one("tts_ready")["t_ms"] - run.one("draft_started")["t_ms"]


async def test_a_discarded_draft(play):
    run = await play(QUESTION, Stretch(1000, 1300, "For 2."))
    assert run.fates == ["started", "discarded", "started", "kept"]
    assert run.one("draft_discarded")["reason"] == "words_changed"
    assert run.one("draft_discarded")["inferred"]
    assert run.one("turn_confirmed")["text"] == "Is there a menu? For 2."
    assert run.figures["wasted_requests"] == 1
    assert run.figures["wasted_tts_characters"] == len(ANSWER)
    assert run.figures["gap_ms"] == run.true_gap


async def test_a_spent_budget_with_requests_that_livekit_never_reports(play):
    user = [Stretch(200 + 500 * n, 400 + 500 * n, f"Word {n}.") for n in range(4)]
    run = await play(*user, delays=replace(DELAYS, first_token_ms=800), mode="llm")
    assert run.fates == ["started", "discarded"] * 3
    assert run.one("draft_skipped")["reason"] == "budget"
    assert run.all("llm_ended", "outcome") == ["cancelled"] * 3 + ["finished"]
    assert len(run.all("llm_requested")) == run.show.llm_requests
    assert run.figures["saved_ms"] == 0
    assert run.figures["gap_ms"] == run.true_gap


async def test_a_tool_call_is_held_until_the_confirmation(play):
    run = await play(Stretch(200, 500, "Is a table free for 2?"))
    call = run.one("tool_proposed")
    assert (call["name"], call["arguments"], call["held"]) == (READ, {"people": 2}, True)
    assert call["seq"] < run.one("turn_confirmed")["seq"] < run.one("tool_started")["seq"]
    assert run.one("tool_finished")["text"] == "Table 7 seats 2 people"
    assert run.all("llm_requested", "hidden") == [True, False]
    assert "tool" in [part["stage"] for part in run.figures["gap_parts"]]
    assert run.figures["gap_ms"] == run.true_gap


async def test_an_interruption(play):
    run = await play(QUESTION, Stretch(1900, 2700, "Stop."), delays=replace(DELAYS, word_ms=400))
    assert run.all("reply_finished", "outcome") == ["interrupted", "played"]
    assert run.all("speech_started", "at_ms")[1] < run.all("chunk_finished", "t_ms")[0]
    assert run.all("turn_confirmed", "text") == [QUESTION.text, "Stop."]
    assert run.figures["gap_ms"] == run.true_gap


async def test_with_drafts_off_and_the_words_left_out(play):
    run = await play(QUESTION, mode="off", words=False)
    assert run.fates == []
    assert run.one("draft_skipped")["reason"] == "off"
    assert "menu" not in str(run.events)
    assert "question" not in str(run.events)
    assert run.figures["missed_ms"] > 0
    assert run.figures["gap_ms"] == run.true_gap


async def test_a_greeting_is_no_turn(play):
    run = await play(Stretch(900, 1200, QUESTION.text), prepare=lambda session: session.say("Hello."))
    assert run.one("reply_finished")["heard"] == ANSWER
    assert run.figures["gap_ms"] == run.true_gap


async def test_a_session_that_closes_discards_its_draft(play):
    run = await play(QUESTION, until="speech_created", wait_ms=5000)
    assert run.fates == ["started", "discarded"]
    assert run.one("draft_discarded")["reason"] == "closed"


async def test_a_program_keeps_its_own_tracer_provider(play):
    from livekit.agents.telemetry import set_tracer_provider
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    from opentelemetry.trace import get_tracer_provider

    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    set_tracer_provider(provider)
    try:
        run = await play(QUESTION)
    finally:
        set_tracer_provider(get_tracer_provider())
    assert "llm_node" in [span.name for span in spans.get_finished_spans()]
    assert run.fates == ["started", "kept"]
