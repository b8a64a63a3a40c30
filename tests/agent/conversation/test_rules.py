"""The corners of the rules that the scenario files leave out."""

import pytest

from agent.conversation import events
from agent.conversation.commands import EndPlayback, EstimateEnd, Generate, Play, ReadAhead, Synthesise
from agent.conversation.ledger.accounts import Ledger
from agent.conversation.machine import Conversation
from agent.conversation.outbox import Record
from agent.conversation.settings import Settings
from agent.errors import AgentError
from tests.support.scripting import converse, heard, of, said

ASK = said(0, 1500, "When are you open?")
LONG = "We open at noon and close at ten on every day of the week."
BOOK = [{"say": "It is booked.", "tool": {"name": "book", "arguments": {"people": 2}}}]


@pytest.mark.parametrize("mode", ["llm", "llm-tts"])
@pytest.mark.parametrize("first_token_ms", [50, 250, 400, 900])
def test_the_ledgers_saving_is_the_difference_from_off(mode, first_token_ms):
    timing = {"first_token_ms": first_token_ms, "final_ms": 100}
    off, on = (converse(ASK, timing=timing, settings={"mode": m})["turns"][0] for m in ("off", mode))
    assert on["saved_ms"] == off["gap_ms"] - on["gap_ms"] > 0


@pytest.mark.parametrize(
    ("queueing_ms", "saved_ms"), [([1500], 0), ([1500, 1800], 200), ([1600, 1700, 1900, 2050], 300)]
)
def test_time_in_a_queue_is_no_saving(queueing_ms, saved_ms):
    report = converse(ASK, timing={"first_token_ms": 900})  # drafted at 1,500 and confirmed at 2,000
    trace = {"type": "trace", "request": of(report, "llm_requested")[0]["request"]}
    traces = [trace | {"t_ms": ms, "kind": ("queued", "resumed")[n % 2]} for n, ms in enumerate(queueing_ms)]
    entries = sorted(report["events"] + traces, key=lambda entry: entry["t_ms"])
    assert Ledger(entries).total()["saved_ms"] == saved_ms


@pytest.mark.parametrize(
    ("interim", "final", "discards"),
    [
        ("A latte, no, sugar", "A latte no sugar", ["words_changed"]),
        ("No, cancel it", "No cancel it", ["words_changed"]),
        ("Cancel it.", "Cancel it?", ["words_changed"]),
        ("For may", "For May", ["words_changed"]),
        ("不，要糖", "不要糖", ["words_changed"]),
        ("A latte, no sugar", "A latte, no sugar.", []),
    ],
)
def test_an_agent_that_can_act_keeps_a_draft_only_for_the_very_same_text(interim, final, discards):
    speech = said(0, 1500, final, interims=[{"at_ms": 1400, "text": interim}])
    replies = [
        {"when": words, "say": "Done.", "tool": {"name": "order", "arguments": {"said": words}}}
        for words in sorted([interim, final.rstrip(".")], key=lambda words: words != interim)
    ]
    report = converse(speech, replies=replies, settings={"draft_on": "interim"})
    assert report["discards"] == discards
    assert [run["arguments"] for run in report["tools_run"]] == [{"said": final.rstrip(".")}]


def test_the_ledger_counts_a_discarded_draft_as_waste():
    timing = {"first_token_ms": 100, "tts_ms": 50}
    report = converse(ASK, said(1900, 2500, "On Sunday."), say="At noon today.", timing=timing)
    total = of(report, "ledger")[-1]["total"]
    assert (total["wasted_requests"], total["wasted_tokens"], total["wasted_tts_characters"]) == (1, 3, 14)
    assert (total["used_requests"], total["used_tokens"], total["used_tts_characters"]) == (1, 3, 14)


def test_a_failed_request_is_retried_once_and_then_reported():
    assert heard(converse(ASK, settings={"mode": "off"}, failing_requests=[1])) == ["Let me check."]
    report = converse(ASK, said(9000, 9500, "Hello?"), settings={"mode": "off"}, failing_requests=[1, 2])
    assert heard(report) == ["", "Let me check."]
    assert report["errors"] == ["The scenario makes this request fail."]


def test_a_kept_draft_that_fails_is_retried_and_is_waste():
    report = converse(ASK, timing={"first_token_ms": 900}, failing_requests=[1])
    assert (heard(report), report["drafts_kept"], report["errors"]) == (["Let me check."], 1, [])
    (turn,) = report["turns"]
    assert (turn["used_requests"], turn["wasted_requests"], turn["saved_ms"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("trouble", "requests"),
    [
        ({"timing": {"first_token_ms": 900}, "failing_requests": [1, 2]}, 2),
        ({"timing": {"tts_ms": 99_000}}, 1),
    ],
)
def test_a_reply_that_fails_unheard_is_all_waste_and_saves_nothing(trouble, requests):
    (turn,) = converse(ASK, **trouble)["turns"]
    assert (turn["used_requests"], turn["used_tts_characters"], turn["saved_ms"]) == (0, 0, 0)
    assert turn["wasted_requests"] == requests


def test_the_request_whose_call_ran_is_used_even_if_the_reply_fails():
    (turn,) = converse(ASK, replies=BOOK, failing_requests=[2, 3])["turns"]
    assert (turn["used_requests"], turn["wasted_requests"]) == (1, 2)


@pytest.mark.parametrize("replies", [None, BOOK])
@pytest.mark.parametrize("cough_until_ms", [2200, 2700, 4000])
def test_time_lost_to_a_cough_is_not_counted_as_saved(cough_until_ms, replies):
    user, timing = (ASK, said(2050, cough_until_ms, "")), {"first_token_ms": 700}
    off, on = (
        converse(*user, replies=replies, timing=timing, settings={"mode": mode})["turns"][0]
        for mode in ("off", "llm-tts")
    )
    assert on["saved_ms"] == off["gap_ms"] - on["gap_ms"]


@pytest.mark.parametrize(
    ("timing", "say", "cause"),
    [
        ({"first_token_ms": 99_000}, "Hi.", "sent nothing for 40 s"),
        ({"tts_ms": 99_000}, "Hi.", "voice"),
        ({}, "…", "empty"),
    ],
)
def test_no_failure_ends_in_dead_air(timing, say, cause):
    report = converse(ASK, timing=timing, say=say)
    assert cause in report["errors"][0]
    assert of(report, "reply_finished")[0]["t_ms"] < 45_000


def test_a_reply_is_still_shown_when_the_voice_fails():
    (turn,) = converse(ASK, timing={"tts_ms": 99_000})["turns"]
    assert (turn["reply"], turn["heard"], turn["gap_ms"]) == ("Let me check.", "", None)


def test_speech_with_no_transcript_at_all_is_reported():
    assert "no transcript" in converse(said(0, 900, "", final_ms=None))["errors"][0]


def test_a_tool_that_hangs_gets_a_failure_and_later_its_real_result():
    report = converse(ASK, replies=BOOK, timing={"tool_ms": 60_000})
    assert [(run["failed"], run["t_ms"]) for run in of(report, "tool_finished")] == [
        (True, 12_000),
        (False, 62_000),
    ]
    assert len(report["tools_run"]) == 1
    assert [line["text"] for line in report["history"] if line["role"] == "tool"] == ["done"]


def test_an_equal_call_runs_again_once_its_outcome_was_heard():
    assert len(converse(ASK, said(9000, 9500, "Again."), replies=BOOK)["tools_run"]) == 2


def test_an_equal_call_shares_an_outcome_that_was_talked_over():
    report = converse(ASK, said(2900, 3500, "Please do it."), replies=BOOK)
    assert (len(report["tools_run"]), len(of(report, "tool_shared"))) == (1, 1)


def steering(report):
    return [(event["action"], event["t_ms"]) for event in of(report, "playback")][1:]


def test_a_click_only_lowers_the_volume():
    assert steering(converse(ASK, said(3000, 3100, ""), say=LONG)) == [("duck", 3000), ("resume", 3100)]


def test_a_cough_pauses_and_resumes_within_700_ms_even_if_its_transcript_is_late():
    report = converse(ASK, said(3000, 3400, "", final_ms=2000), say=LONG)
    assert steering(report) == [("duck", 3000), ("pause", 3150), ("resume", 4100)]
    assert heard(report) == [LONG]


def test_endless_noise_does_not_pause_a_reply_for_ever():
    report = converse(ASK, said(3000, 90_000, ""), say=LONG)
    assert heard(report) == [LONG]
    assert of(report, "reply_finished")[0]["t_ms"] < 20_000


def test_a_murmur_over_a_closing_question_is_an_answer():
    report = converse(ASK, said(3100, 3400, "Mm-hm."), say="At noon. Shall I book a table for you?")
    assert [turn["text"] for turn in report["turns"]] == ["When are you open?", "Mm-hm."]


def test_a_murmur_before_the_closing_question_is_not():
    assert len(converse(ASK, said(2400, 2700, "Mm-hm."), say=f"{LONG} Shall I book?")["turns"]) == 1


def test_the_first_echoed_word_of_an_interim_does_not_end_the_reply():
    echo = said(3000, 3600, "open at noon", interims=[{"at_ms": 3200, "text": "open"}])
    assert heard(converse(ASK, echo, say=LONG)) == [LONG]


def test_the_model_can_lengthen_the_wait_for_these_words_only():
    def confirmed_by(until_ms, estimate):
        machine = Conversation(Settings(mode="off"))
        machine.handle(events.SpeechStarted(1, 0), 0, 0)
        machine.handle(events.SpeechEnded(1, 1000), 1000, 1000)
        assert EstimateEnd("Book a large") in machine.handle(
            events.Transcript(1, "Book a large", True), 1100, 1100
        )
        machine.handle(estimate, 1200, 1200)
        machine.handle(events.AlarmRang(), until_ms, until_ms)
        return machine.reply is not None

    assert confirmed_by(1500, events.EndEstimated("Book a large", 0.5))
    assert confirmed_by(1500, events.EndEstimated("Book a", 0.0))
    assert not confirmed_by(2499, events.EndEstimated("Book a large", 0.0))
    assert confirmed_by(2500, events.EndEstimated("Book a large", 0.0))


@pytest.mark.parametrize(
    "changes",
    [
        {"mode": "on"},
        {"mode": []},
        {"wait_ms": -1},
        {"wait_ms": "soon"},
        {"wait_ms": True},
        {"wait_ms": 1e99},
        {"x": 1},
    ],
)
def test_a_bad_setting_is_refused_by_name(changes):
    with pytest.raises(AgentError, match=next(iter(changes))):
        Settings().changed(changes)


def test_an_unheard_outcome_is_not_shared_once_another_call_may_have_undone_it():
    replies = [*BOOK, {"when": "cancel", "say": "Gone.", "tool": {"name": "cancel"}}]
    report = converse(ASK, said(2900, 3500, "Cancel that."), said(9000, 9500, "Book it."), replies=replies)
    assert [run["name"] for run in report["tools_run"]] == ["book", "cancel", "book"]


def test_no_tool_runs_when_a_stretch_that_may_have_been_a_correction_was_lost():
    report = converse(ASK, said(1800, 2500, "", final_ms=None), replies=BOOK)
    assert not report["tools_run"] and "nothing was done" in report["errors"][-1]


@pytest.mark.parametrize("mode", ["off", "llm-tts"])
@pytest.mark.parametrize("interims", [[], [{"at_ms": 2300, "text": ""}]])
def test_no_tool_runs_when_words_are_lost_between_confirmation_and_the_tool(mode, interims):
    lost = said(2050, 2600, "", final_ms=None, interims=interims)
    again = said(9000, 9500, "Book it.")
    report = converse(ASK, lost, again, replies=BOOK, timing={"first_token_ms": 700}, settings={"mode": mode})
    assert report["errors"][-1].endswith("nothing was done. Please say that again.")
    assert [run["t_ms"] > 9500 for run in report["tools_run"]] == [True]
    assert heard(report) == ["", "It is booked."]


def test_lost_words_stay_lost_when_the_turn_goes_on():
    user = ASK, said(2050, 2600, "", final_ms=None), said(5000, 6000, "by the window")
    report = converse(*user, replies=BOOK, timing={"first_token_ms": 700})
    assert not report["tools_run"] and "nothing was done" in report["errors"][-1]


@pytest.mark.parametrize(
    ("final_ms", "settings", "reasons"),
    [
        (0, {}, []),
        (450, {}, ["late_transcript"]),
        (700, {}, ["late_transcript", "late_transcript"]),
        (0, {"max_drafts": 1}, ["budget"]),
        (0, {"mode": "off"}, ["off", "off"]),
    ],
)
def test_a_pause_with_no_draft_says_why(final_ms, settings, reasons):
    report = converse(ASK, said(1900, 2500, "On Sunday."), timing={"final_ms": final_ms}, settings=settings)
    assert [entry["reason"] for entry in of(report, "draft_skipped")] == reasons


def test_a_tool_stays_held_however_long_the_user_goes_on():
    report = converse(ASK, said(2050, 20_000, "and so on"), replies=BOOK, timing={"first_token_ms": 700})
    assert [run["t_ms"] > 20_000 for run in report["tools_run"]] == [True]


def test_a_chunk_that_fails_during_a_pause_is_not_played_afterwards():
    machine, outputs = Conversation(Settings(mode="off", wait_ms=0, turn_detection="silence")), []

    def feed(ms, *happenings):
        for event in happenings:
            outputs.extend(machine.handle(event, ms, ms))

    def last(kind):
        return [output.request for output in outputs if isinstance(output, kind)][-1]

    feed(900, events.SpeechStarted(1, 0), events.SpeechEnded(1, 900), events.Transcript(1, "Hi.", True))
    feed(1000, events.Token(last(Generate), "One. Two."), events.RequestFinished(last(Generate)))
    first = last(Synthesise)
    feed(1100, events.AudioReady(first), events.RequestFinished(first), events.ChunkStarted(first, 1100))
    feed(1400, events.SpeechStarted(2, 1200), events.AudioReady(last(Synthesise)))
    feed(1500, events.RequestFailed(last(Synthesise), "It stopped halfway."))
    feed(1600, events.SpeechEnded(2, 1500), events.Transcript(2, "", True), events.ChunkFinished(first))
    assert last(Play) == first != last(Synthesise)
    assert machine.handle(events.AlarmRang(), 10**6, 10**6)[0].idle


@pytest.mark.parametrize(
    ("detection", "words", "probability", "wait_ms"),
    [
        ("eager", "One tea", 1.0, 250),
        ("eager", "One tea", 0.4, 400),
        ("eager", "One tea", None, 500),
        ("eager", "One tea", 0.0001, 1500),
        ("eager", "One tea and", 1.0, 1500),
        ("words", "One tea", 1.0, 500),
    ],
)
def test_eager_shortens_the_wait_by_the_confidence(detection, words, probability, wait_ms):
    machine = Conversation(Settings(turn_detection=detection))
    for event in (events.SpeechStarted(1, 0), events.SpeechEnded(1, 1000), events.Transcript(1, words, True)):
        machine.handle(event, 1000, 1000)
    if probability:
        machine.handle(events.EndEstimated(words, probability), 1000, 1000)
    for ms in (999 + wait_ms, 1000 + wait_ms):
        assert not machine.reply
        machine.handle(events.AlarmRang(), ms, ms)
    assert machine.reply


@pytest.mark.parametrize("mode", ["off", "llm", "llm-tts"])
def test_the_model_reads_ahead_when_speech_starts_and_when_words_come(mode):
    machine = Conversation(Settings(mode=mode))
    happenings = (
        events.SpeechStarted(1, 0),
        events.Transcript(1, "One", False),
        events.SpeechEnded(1, 900),
        events.Transcript(1, "One tea.", True),
        events.AlarmRang(),
    )
    assert [machine.handle(event, 900, 900).count(ReadAhead()) for event in happenings] == [1, 1, 0, 1, 0]


def test_a_discarded_draft_makes_the_model_read_ahead_and_ends_no_playback():
    machine = Conversation(Settings())
    for event in (events.SpeechStarted(1, 0), events.SpeechEnded(1, 900), events.Transcript(1, "Hi.", True)):
        machine.handle(event, 900, 900)
    outputs = machine.handle(events.NoteAdded("We are closed."), 950, 950)
    assert ReadAhead() in outputs and not any(isinstance(output, EndPlayback) for output in outputs)


@pytest.mark.parametrize("outcome", ["played", "interrupted", "closed"])
def test_playback_ends_once_and_just_before_the_reply_is_logged_as_finished(outcome):
    machine, outputs = Conversation(Settings(mode="off", wait_ms=0, turn_detection="silence")), []

    def feed(*happenings):
        for event in happenings:
            outputs.extend(machine.handle(event, 900, 900))
        return [output for output in outputs if isinstance(output, Generate | Synthesise)][-1].request

    text = feed(events.SpeechStarted(1, 0), events.SpeechEnded(1, 900), events.Transcript(1, "Hi.", True))
    voice = feed(events.Token(text, "Hello."), events.RequestFinished(text))
    feed(events.AudioReady(voice), events.RequestFinished(voice), events.ChunkStarted(voice, 900))
    endings = {
        "played": [events.ChunkFinished(voice)],
        "interrupted": [events.SpeechStarted(2, 900), events.Transcript(2, "Stop that now", False)],
        "closed": [events.Closed()],
    }
    feed(*endings[outcome])
    (end,) = (place for place, output in enumerate(outputs) if isinstance(output, EndPlayback))
    before, command, record = outputs[end - 1 : end + 2]
    assert before == ReadAhead()
    assert isinstance(record, Record) and record.kind == "reply_finished"
    assert (record.fields["reply"], record.fields["outcome"]) == (command.reply, outcome)
