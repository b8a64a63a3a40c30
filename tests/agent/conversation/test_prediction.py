import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripting import converse, heard, of, said

USUAL = "A large latte, please."
REPLIES = [
    {"say": "Anything else?"},
    {"when": "latte", "say": "One latte.", "tool": {"name": "order", "arguments": {"drink": "latte"}}},
    {"when": "mocha", "say": "One mocha."},
]


def order(final, *predictions, timing=None, **settings):
    stretch = said(
        0,
        2000,
        final,
        interims=[{"at_ms": 500, "text": "A large"}],
        predictions=[{"at_ms": 600, "text": USUAL} | changes for changes in predictions or [{}]],
    )
    settings = {"draft_on": "prediction", "wait_ms": 250} | settings
    return converse(stretch, replies=REPLIES, settings=settings, timing=timing)


def test_a_right_prediction_is_ready_when_the_wait_ends():
    report = order("A large mocha", {"text": "A large mocha."})
    (turn,), (draft,) = report["turns"], of(report, "draft_started")
    assert draft["t_ms"] == 600 and draft["prediction"]["heard"] == "A large"
    assert (turn["gap_ms"], turn["predictions"], turn["prediction_hits"]) == (250, 1, 1)
    assert turn["prediction_saved_ms"] == 600


def test_a_wrong_one_costs_only_work():
    report, unaided = order("A large mocha."), order("A large mocha.", draft_on="final")
    assert report["discards"] == ["words_changed"] and not report["tools_run"]
    assert report["history"] == unaided["history"]
    assert report["turns"][0]["gap_ms"] == unaided["turns"][0]["gap_ms"]
    assert (report["turns"][0]["predictions"], report["turns"][0]["prediction_hits"]) == (1, 0)


def test_a_turn_that_stops_short_of_its_prediction_is_answered_as_it_is():
    report = order("A large")
    assert heard(report) == ["Anything else?"] and not report["tools_run"]


def test_a_predicted_call_waits_for_the_confirmation():
    assert [run["t_ms"] for run in order(USUAL)["tools_run"]] == [2250]


@pytest.mark.parametrize(("confidence", "least", "drafted"), [(0.39, 40, 0), (0.4, 40, 1), (0.8, 90, 0)])
def test_only_a_prediction_that_is_likely_enough_gets_a_draft(confidence, least, drafted):
    assert (
        order(USUAL, {"confidence": confidence}, min_confidence=least)["turns"][0]["predictions"] == drafted
    )


def test_predictions_leave_half_of_the_budget_to_the_pauses():
    guesses = [{"at_ms": 600 + 100 * number, "text": f"A large {number}"} for number in range(9)]
    report = order("A large mocha.", *guesses)
    assert (report["turns"][0]["predictions"], report["drafts_kept"]) == (3, 1)


@given(st.sampled_from([USUAL, "A large mocha.", "A large"]), st.integers(501, 2600), st.integers(0, 900))
def test_a_prediction_changes_no_reply_and_is_never_slower(final, at_ms, first_token_ms):
    timing = {"first_token_ms": first_token_ms, "final_ms": 150}
    on, off = (order(final, {"at_ms": at_ms}, timing=timing, draft_on=on) for on in ("prediction", "final"))
    assert on["history"] == off["history"]
    assert on["turns"][0]["gap_ms"] <= off["turns"][0]["gap_ms"]
