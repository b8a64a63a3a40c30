"""Short ways to write and run a scenario."""

from agent import parse_scenario, simulate
from agent.conversation.ledger.gap import STAGES

TIMING = {"final_ms": 0, "first_token_ms": 400, "rest_ms": 0, "tts_ms": 200, "word_ms": 300, "tool_ms": 100}


def said(at_ms, until_ms, text, **more):
    return {"at_ms": at_ms, "until_ms": until_ms, "text": text, **more}


def converse(*user, say="Let me check.", replies=None, timing=None, settings=None, **more):
    scenario = {
        "user": list(user),
        "replies": replies or [{"say": say}],
        "timing": TIMING | (timing or {}),
        "settings": {"turn_detection": "silence"} | (settings or {}),
    }
    return simulate(parse_scenario(scenario | more))


def of(report, kind):
    return [event for event in report["events"] if event["type"] == kind]


def assert_parts_add_up(turn):
    parts = turn["gap_parts"]
    assert turn["gap_ms"] == (None if parts is None else sum(part["ms"] for part in parts))
    assert all(part["ms"] > 0 and part["stage"] in STAGES for part in parts or ())


def heard(report):
    return [turn["heard"] for turn in report["turns"]]
