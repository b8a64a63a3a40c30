"""With speculation off, the ledger estimates what it would have saved."""

import pytest

from tests.support.scripting import converse, said

ASK = said(0, 1500, "When are you open?")
BOOK = [{"say": "It is booked.", "tool": {"name": "book", "arguments": {"people": 2}}}]
CASES = {
    "a question": ([ASK], {}),
    "a hesitation": ([ASK, said(1800, 2500, "On Sunday?")], {}),
    "a cough in the wait": ([ASK, said(1700, 1800, "")], {}),
    "a tool call": ([ASK], {"replies": BOOK}),
    "a read": ([ASK], {"replies": [{"say": "At 8.", "tool": {"name": "look", "read_only": True}}]}),
    "a transcript after the wait": ([{**ASK, "final_ms": 800}], {}),
}


@pytest.mark.parametrize("first_token_ms", [50, 300, 900])
@pytest.mark.parametrize("case", CASES)
def test_what_off_missed_is_the_difference_from_on(case, first_token_ms):
    user, more = CASES[case]
    timing = {"first_token_ms": first_token_ms, "final_ms": 100, "tts_ms": 50}
    off, on = (
        converse(*user, timing=timing, settings={"mode": mode}, **more)["turns"][0]
        for mode in ("off", "llm-tts")
    )
    assert off["missed_ms"] == off["gap_ms"] - on["gap_ms"]
    assert on["missed_ms"] == 0


def test_what_off_missed_leaves_out_the_run_of_an_act():
    replies = [{"say": "It is booked.", "tool": {"name": "book", "expected": "done"}}]
    timing = {"first_token_ms": 50, "tool_ms": 200, "tts_ms": 50}
    off, on = (
        converse(ASK, timing=timing, settings={"mode": mode}, replies=replies)["turns"][0]
        for mode in ("off", "llm-tts")
    )
    assert off["missed_ms"] == off["gap_ms"] - on["gap_ms"] == 150
