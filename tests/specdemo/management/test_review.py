import json

import pytest

from agent.recordings.file import RecordingFile, read_recording, write_recording
from benchmarks.calls.building import save
from tests.support.calls import NOW, call
from tests.support.commands import manage
from tests.support.serving import ROOT

CALL = call(caller=[3, 9], agent=[0.5, 5.52, 14.92])
OBSERVED = ROOT / "tests" / "fixtures" / "observed.specdemo.json"


def rows(*arguments):
    return [json.loads(line) for line in manage("review", "--json", *arguments).stdout.splitlines()]


def test_each_json_line_is_a_turn(tmp_path):
    path = save(CALL, tmp_path / "call")
    assert rows(path)[1] == {
        "file": str(path),
        "turn": 2,
        "end_s": pytest.approx(10.72, abs=0.1),
        "gap_ms": pytest.approx(4200, abs=100),
        "talked_over": False,
    }


def test_the_slowest_turn_comes_first_with_its_time(tmp_path):
    output = manage("review", save(CALL, tmp_path / "call")).stdout
    assert "Calls: 1. Turns: 2. Talked over: 0. Unanswered: 0." in output
    assert "at 0:10.7, turn 2 of" in output.partition("Slowest turns:\n")[2].splitlines()[0]
    assert "Wasted" not in output


def test_the_caller_is_on_the_left_unless_named_and_that_is_said(tmp_path):
    left, right = save(CALL, tmp_path / "left"), save(CALL[::-1], tmp_path / "right")
    assert "Channel 1 (left) is taken to be the caller.\n" in manage("review", left).stderr
    assert "as an agent would" in manage("review", right).stderr
    assert manage("review", right, "--channel", 2).stderr == ""
    assert [row["gap_ms"] for row in rows(right, "--channel", 2)] == [row["gap_ms"] for row in rows(left)]


def test_out_writes_a_recording_of_each_call_even_if_they_share_a_name(tmp_path):
    for day, channels in (("monday", CALL), ("tuesday", CALL[:, :140_000])):
        (tmp_path / day).mkdir()
        save(channels, tmp_path / day / "call")
    out = tmp_path / "out"
    measured = rows(tmp_path, "--out", out)
    assert rows(tmp_path, "--out", out) == measured
    assert sorted(path.name for path in out.iterdir()) == ["call-2.specdemo.json", "call.specdemo.json"]
    assert sorted(row["gap_ms"] for row in rows(out)) == sorted(row["gap_ms"] for row in measured)
    assert read_recording((out / "call.specdemo.json").read_bytes()).sound


def test_an_observed_run_has_the_parts_of_its_gap_and_its_saving_and_waste():
    (row,) = rows(OBSERVED)
    assert sum(row["gap_parts"].values()) == row["gap_ms"]
    assert row["wasted_requests"] == 1
    output = manage("review", OBSERVED).stdout
    assert f"They saved {row['saved_ms']} ms" in output
    assert "Wasted: 1 of 2 requests" in output


def test_a_recording_of_ours_has_the_gaps_of_its_report(tmp_path):
    report = json.loads(manage("simulate", "--json", ROOT / "tests/scenarios/text/chunks-zh.json").stdout)
    path = tmp_path / "ours.specdemo.json"
    path.write_bytes(write_recording(RecordingFile("ours", NOW, report["events"])))
    assert [row["gap_ms"] for row in rows(path)] == [turn["gap_ms"] for turn in report["turns"]]
    assert "(simulated)" in manage("review", path).stdout


def test_each_bad_file_is_named_and_the_others_are_still_done(tmp_path):
    save(CALL, tmp_path / "good")
    save(CALL.sum(axis=0)[None], tmp_path / "mixed")
    (tmp_path / "cut.specdemo.json").write_bytes(OBSERVED.read_bytes()[:500])
    (tmp_path / "empty").mkdir()
    done = manage("review", tmp_path, tmp_path / "empty", tmp_path / "gone.wav", "--json", "--channel", 1)
    assert done.returncode == 1
    assert len(done.stdout.splitlines()) == 2
    for fault in (
        "mixed.wav is mono",
        "cut.specdemo.json: Line",
        "empty holds no",
        "gone.wav does not exist",
    ):
        assert fault in done.stderr
