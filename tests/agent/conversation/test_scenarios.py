"""Each file in tests/scenarios, in each mode that it has expectations for."""

import json
from pathlib import Path

import pytest

from agent import load_scenario, simulate
from tests.support.scripting import assert_parts_add_up, heard

CASES = [
    pytest.param(file, mode, expect.get("all", {}) | expect.get(mode, {}), id=f"{file.stem}-{mode}")
    for file in sorted((Path(__file__).parents[2] / "scenarios").rglob("*.json"))
    for expect in [json.loads(file.read_text(encoding="utf-8"))["expect"]]
    for mode in ("off", "llm", "llm-tts")
    if "all" in expect or mode in expect
]


@pytest.mark.parametrize(("file", "mode", "expected"), CASES)
def test_scenario(file, mode, expected):
    report = simulate(load_scenario(file), mode)
    turns, history = report["turns"], report["history"]
    spoken = [[line["role"], line["text"]] for line in history if line["role"] in ("user", "assistant")]
    facts = report | {
        "gap_ms": [turn["gap_ms"] for turn in turns],
        "heard": heard(report),
        "last_heard": turns[-1]["heard"] if turns else None,
        "cut_short": [turn["heard"] != turn["reply"] for turn in turns],
        "history": [line for line in spoken if line[1]],
        "tools_run": [{"name": run["name"], "arguments": run["arguments"]} for run in report["tools_run"]],
        "tool_results": sum(line["role"] == "tool" for line in history),
    }
    for turn in turns:
        assert_parts_add_up(turn)
    for fact, wanted in expected.items():
        if fact == "unsplit":
            assert all(any(piece in chunk for chunk in report["tts_texts"]) for piece in wanted)
        elif fact == "min_chunks":
            assert len(report["tts_texts"]) >= wanted
        elif fact == "first_heard_words":
            assert wanted[0] <= len(turns[0]["heard"].split()) <= wanted[1]
        else:
            assert facts[fact] == wanted, fact
    assert [text for role, text in facts["history"] if role == "assistant"] == list(
        filter(None, heard(report))
    )
