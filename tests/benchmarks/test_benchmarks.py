"""The benchmarks run and count correctly. Nothing here judges a speed."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from agent.audio.pcm import to_pcm
from benchmarks.caller import Call
from benchmarks.latency.variants import Variant
from benchmarks.manifest import Clip
from tests.support.commands import manage
from tests.support.notes import NOTES, QUESTION
from tests.support.scripting import converse, said

pytestmark = pytest.mark.on_demand

HALF_A_SECOND = to_pcm(np.full(12_000, 0.5, np.float32))


def rows(*arguments):
    done = manage(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(("mode", "idle", "early"), [("off", 400, 0), ("llm-tts", 0, 100)])
def test_the_stages_add_up_to_the_gap(mode, idle, early):
    timing = {"final_ms": 100, "first_token_ms": 200, "tts_ms": 100}
    report = converse(said(0, 1000, "Hello"), timing=timing, settings={"mode": mode})
    variant = Variant(mode)
    variant.add(Call(Clip("clip", np.zeros(1), 1.0), entries=report["events"], first_sounds=[1.5]))
    stages = variant.summary()["stage_ms"]
    assert list(stages.items())[:7] == [
        *{"pause": 0, "transcript": 100, "idle": idle, "first token": 200}.items(),
        *{"first chunk": 0, "voice": 100, "ready early": early}.items(),
    ]
    assert sum(stages.values()) == report["turns"][0]["gap_ms"]


def test_a_caller_notices_a_talk_over_and_a_stall_and_takes_no_silence_for_a_reply():
    call = Call(Clip("clip", np.zeros(48_000, np.float32), speech_end_s=2.0))
    call.hear(HALF_A_SECOND, 1.0)
    call.note({"type": "turn_confirmed"})
    call.hear(bytes(4800) + HALF_A_SECOND, 2.5)
    assert call.talked_over and call.gap_s == pytest.approx(0.6) and not call.stalled
    call.hear(HALF_A_SECOND, 3.3)
    assert call.stalled


def test_a_reply_that_is_still_dry_at_the_hang_up_has_stalled():
    call = Call(Clip("clip", np.zeros(16_000, np.float32), speech_end_s=1.0))
    call.hear(HALF_A_SECOND, 1.5)
    call.hang_up(5.5)
    assert call.stalled


def test_bench_latency_calls_a_real_server_and_plots(tmp_path):
    off, on = rows(
        "bench",
        "latency",
        "--limit",
        1,
        "--modes",
        "off",
        "llm-tts",
        "--set",
        "wait_ms=1500",
        "--out",
        tmp_path,
    )
    assert (off["answered"], off["hit_rate"], on["answered"], on["hit_rate"]) == (1, None, 1, 1)
    assert min(off["p50_ms"], on["p50_ms"]) > 1400 and on["cpu_seconds_a_call"] > 0
    assert off["stage_ms"]["voice"] > 0 and off["stage_ms"]["ready early"] == 0
    assert "llm-tts" in "".join(ElementTree.parse(tmp_path / "gaps.svg").getroot().itertext())


def test_bench_lookahead_finds_the_same_output_from_every_method():
    found = rows("bench", "lookahead", "--limit", 1, "--max-tokens", 6)
    assert [row["same_output"] for row in found] == ["1/1"] * 10


def write_lines(file, *lines):
    file.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")


def test_bench_rag_marks_and_pairs_the_methods(tmp_path):
    write_lines(tmp_path / "passages.jsonl", *({"id": n, "text": text} for n, text in enumerate(NOTES)))
    write_lines(
        tmp_path / "questions.jsonl", {"question": QUESTION, "answers": ["Amber Hall"], "passage_id": 0}
    )
    lines = rows("bench", "rag", tmp_path, "--rivals", "all-verified", "no-retrieval")
    row = {line["method"]: line for line in lines}
    assert row["speculative"]["right_percent"] == row["the best draft"]["right_percent"] == 100
    assert row["no retrieval"]["points_over_standard"].startswith("-100.0")
    assert 0 < row["speculative"]["large_model_reads"] < row["standard, 10 passages"]["large_model_reads"]


@pytest.mark.parametrize(
    ("command", "content", "reason"),
    [
        (["bench", "latency"], '{"file": "absent.wav"}', "line 1: absent.wav"),
        (["bench", "latency"], "[", "line 1: each line must be one whole JSON object"),
        (["bench", "latency", "--set", "wait_ms=500,soon"], "", "wait_ms must be a whole number"),
    ],
)
def test_bad_input_is_named_in_one_line(tmp_path, command, content, reason):
    (tmp_path / "input").write_text(content)
    done = manage(*command, tmp_path / "input")
    assert done.returncode and reason in done.stderr and len(done.stderr.splitlines()) == 1
