"""Speculation through a tool call, with exact times."""

import pytest

from tests.support.scripting import converse, heard, of, said

ASK = said(0, 1000, "My booking, please.")
TIMING = {"first_token_ms": 400, "tool_ms": 200, "tts_ms": 100}


def run(*user, **tool):
    replies = [{"say": "It is {result}.", "tool": {"name": "look", "result": "at 8", **tool}}]
    return converse(*user, replies=replies, timing=TIMING, settings={"wait_ms": 1400})


@pytest.mark.parametrize(
    ("tool", "parts"),
    [
        ({"read_only": True}, {"first_token": 800, "tool": 200, "voice": 100, "ready_early": 300}),
        ({"expected": "at 8"}, {"first_token": 800, "voice": 100, "ready_early": 500, "tool": 200}),
        ({"expected": "at 9"}, {"first_token": 800, "ready_early": 1000, "tool": 200, "voice": 100}),
        ({}, {"first_token": 800, "ready_early": 1000, "tool": 200, "voice": 100}),
    ],
)
def test_what_the_gap_is_made_of(tool, parts):
    found = {}
    for part in run(ASK, **tool)["turns"][0]["gap_parts"]:
        found[part["stage"]] = found.get(part["stage"], 0) + part["ms"]
    assert found == parts


def test_a_wrong_guess_is_written_again_and_counted_as_waste():
    report = run(ASK, expected="at 9")
    (turn,) = report["turns"]
    assert heard(report) == ["It is at 8."]
    assert report["tts_texts"] == ["It is at 9.", "It is at 8."]
    assert (turn["gap_ms"], turn["wasted_requests"], turn["saved_ms"]) == (2100, 1, 400)


def test_a_discarded_read_is_counted_and_never_remembered():
    report = run(ASK, said(2000, 2500, "The first one."), read_only=True)
    assert [line["role"] for line in report["history"]] == ["user", "assistant", "tool", "assistant"]
    assert len(report["tools_run"]) == 2
    assert of(report, "ledger")[-1]["total"]["wasted_calls"] == 1


def test_an_act_with_an_expected_result_runs_at_confirmation_and_is_heard_after_it():
    report = run(ASK, expected="at 8")
    assert [each["t_ms"] for each in report["tools_run"]] == [2400]
    assert [entry["at_ms"] for entry in of(report, "chunk_started")] == [2600]


def test_a_follow_up_is_never_heard_if_the_user_interrupts_its_act():
    replies = [{"say": "It is {result}.", "tool": {"name": "book", "result": "full", "expected": "booked"}}]
    user = [ASK, said(2500, 2700, "Wait.")]
    report = converse(*user, replies=replies, timing=TIMING | {"tool_ms": 900}, settings={"wait_ms": 1400})
    assert heard(report) == ["", "It is full."]
    assert len(report["tools_run"]) == 1


def test_nothing_is_read_for_words_that_were_only_predicted():
    predictions = [{"at_ms": 300, "text": "My booking, please.", "confidence": 0.9}]
    user = {**ASK, "interims": [{"at_ms": 200, "text": "My booking"}], "predictions": predictions}
    replies = [{"say": "At 8.", "tool": {"name": "look", "read_only": True}}]
    settings = {"wait_ms": 1400, "draft_on": "prediction"}
    report = converse(user, replies=replies, timing=TIMING, settings=settings)
    assert of(report, "tool_proposed")[-1]["t_ms"] == 700
    assert report["tools_run"][-1]["t_ms"] >= 1000
