"""The observer in real Pipecat pipelines, with scripted engines."""

from dataclasses import replace
from functools import partial

import pytest

from benchmarks.peers import script
from benchmarks.peers.script import Delays, Stretch

pytestmark = pytest.mark.peers

DELAYS = Delays(first_token_ms=100, rest_ms=50, tts_ms=80, tool_ms=80, word_ms=30)
QUESTION = Stretch(0, 300, "Is there a menu?")
ANSWER = "Your question took 4 words."


@pytest.fixture
def runs():
    """Imported late, so that the other tests can be collected without Pipecat."""
    from tests.support import pipecat_runs

    return pipecat_runs


@pytest.fixture
def play(runs, tmp_path):
    return partial(runs.play, tmp_path / "call.json", delays=DELAYS)


async def test_a_kept_draft(play, caplog):
    run = await play(QUESTION)
    assert run.fates == ["started", "kept"]
    assert run.one("draft_started")["text"] == QUESTION.text
    assert run.one("llm_requested")["hidden"]
    assert run.one("llm_token")["text"] == ANSWER
    # Pipecat let the text out only at the confirmation, but it was written before.
    assert run.one("llm_token")["t_ms"] <= run.one("llm_ended")["t_ms"] < run.one("draft_kept")["t_ms"]
    assert run.one("wait_started")["inferred"]
    assert run.one("reply_finished")["heard"] == ANSWER
    assert run.one("reply_finished")["outcome"] == "played"
    assert run.figures()["gap_ms"] == run.true_gap()
    assert run.figures()["saved_ms"] == run.one("llm_ended")["t_ms"] - run.one("draft_started")["t_ms"]
    assert run.figures()["used_tokens"] == 5
    assert run.events[0]["settings"] == {"mode": "llm"}
    assert not caplog.records


async def test_a_discarded_draft(play):
    run = await play(QUESTION, Stretch(950, 1250, "For 2."))
    assert run.fates == ["started", "discarded", "started", "kept"]
    assert run.all("transcript", "text") == [QUESTION.text, "For 2."]
    assert run.all("llm_token", "text") == ["", "Your question took 6 words."]  # the first is never let out
    assert run.one("turn_confirmed")["text"] == "Is there a menu? For 2."
    assert run.figures()["wasted_requests"] == 1
    assert run.figures()["wasted_tokens"] == 5
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_every_pause_gets_a_draft_since_pipecat_has_no_budget(play):
    user = [Stretch(ms, ms + 250, f"And {ms}.") for ms in range(0, 3000, 600)]
    run = await play(*user, wait_ms=500, delays=replace(DELAYS, final_ms=100, first_token_ms=700))
    assert run.fates == ["started", "discarded"] * 4 + ["started", "kept"]
    assert run.all("llm_ended", "outcome") == ["cancelled"] * 4 + ["finished"]
    assert len(run.all("llm_token")) == 1  # though Pipecat reports a first byte for a cancelled request
    assert not run.all("draft_skipped")
    assert run.figures()["wasted_requests"] == run.show.llm_requests - 1
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_a_tool_call_ends_the_draft_and_runs_after_the_turn(play):
    run = await play(Stretch(0, 300, "Hold a table for 2."))
    assert run.fates == ["started", "discarded"]
    assert run.one("draft_discarded")["reason"] == "tool_call"
    assert run.all("llm_requested", "hidden") == [True, False, False]
    assert run.one("tool_proposed")["name"] == "hold_table"
    assert run.one("tool_started")["arguments"] == {"people": 2}
    assert run.one("tool_finished")["text"] == "Table 7 seats 2 people"
    assert run.one("reply_finished")["heard"] == "Table 7 seats 2 people."
    assert "tool" in [part["stage"] for part in run.figures()["gap_parts"]]
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_an_interruption(play):
    user = QUESTION, Stretch(1400, 1700, "Stop.")
    run = await play(*user, mode="off", wait_ms=300, delays=replace(DELAYS, word_ms=300))
    assert run.all("reply_finished", "outcome") == ["interrupted", "played"]
    assert run.all("playback", "action") == ["start", "flush", "start"]
    assert run.all("turn_confirmed", "text") == [QUESTION.text, "Stop."]
    assert run.figures(1)["gap_ms"] == run.true_gap(said=0, reply=0)
    assert run.figures(2)["gap_ms"] == run.true_gap()
    assert run.events[0]["settings"] == {"mode": "off"}


async def test_an_interrupted_reply_has_played_only_its_first_sentences(play, monkeypatch):
    replies = iter(["We have soup. We have a very fresh fish from the sea today. We have cake.", "Sorry."])
    monkeypatch.setattr(script, "reply_to", lambda *_: next(replies))
    run = await play(QUESTION, Stretch(1700, 2000, "Stop."), wait_ms=300, delays=replace(DELAYS, word_ms=150))
    texts = {event["request"]: event["text"] for event in run.all("tts_requested")}
    assert [texts[request] for request in run.all("chunk_started", "request")] == list(run.show.first_heard)
    assert len(run.show.first_heard) == 3
    assert run.all("reply_finished", "heard") == ["We have soup.", "Sorry."]


async def test_a_turn_goes_on_if_nothing_was_played(play):
    delays = replace(DELAYS, first_token_ms=700)
    run = await play(QUESTION, Stretch(750, 1050, "For 2."), mode="off", wait_ms=300, delays=delays)
    assert run.all("reply_finished", "outcome") == ["dropped", "played"]
    assert run.all("turn_confirmed", "turn") == [1, 1]
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_the_gap_starts_with_the_silence_even_if_the_turn_ends_before_the_detector_says_so(play):
    run = await play(QUESTION, wait_ms=400, stop_secs=0.8)
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_what_is_not_told_without_a_detector_and_metrics_is_marked_and_warned_of(play, caplog):
    run = await play(QUESTION, stop_secs=None, metrics=False)
    assert run.one("speech_ended")["inferred"]
    assert run.one("turn_confirmed")["inferred"]
    assert run.one("llm_token")["inferred"]
    assert run.one("llm_ended")["t_ms"] < run.one("draft_kept")["t_ms"]
    assert not run.all("trace")
    assert "enable_metrics=True" in caplog.text
    assert "vad_analyzer" in caplog.text


async def test_the_words_can_be_left_out(play, tmp_path):
    run = await play(Stretch(0, 300, "Hold a booth for 987654."), wait_ms=400, words=False)
    stored = (tmp_path / "call.json").read_text()
    assert [word for word in ("booth", "987654", "seats") if word in stored] == []
    assert run.figures()["gap_ms"] == run.true_gap()


async def test_a_fault_in_the_observer_costs_only_its_own_entry(play, monkeypatch, caplog):
    monkeypatch.setattr("specdemo_observer.pipecat.conversation.Conversation.start_draft", lambda *_: 1 / 0)
    run = await play(QUESTION, wait_ms=400)
    assert list(run.show.first_heard) == [ANSWER]
    assert run.figures()["gap_ms"] == run.true_gap()
    assert "may be incomplete" in caplog.text


@pytest.mark.parametrize("seed", range(4))
async def test_frames_in_any_order_leave_a_file_that_opens(runs, tmp_path, caplog, seed):
    events = await runs.push_at_random(tmp_path / "call.json", seed)
    assert sum(event["type"] == "turn_confirmed" for event in events) > 20
    assert "may be incomplete" not in caplog.text
