import json
import logging
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from specdemo_observer import file
from specdemo_observer.recording import Recording

from agent.errors import AgentError
from agent.recordings.file import read_recording, write_recording

ROOT = Path(__file__).parents[2]
OBSERVED = ROOT / "tests/fixtures/observed.specdemo.json"


def events_in(path):
    return read_recording(path.read_bytes()).events


def say(recording, text):
    stretch = recording.new_id()
    recording.add("speech_started", stretch=stretch, at_ms=0)
    recording.add("transcript", stretch=stretch, text=text, final=True, aside=None)


def recorded(path, text):
    recording = Recording(path, "test", "1")
    say(recording, text)
    recording.close()
    return recording.path


def test_an_entry_that_is_told_late_takes_its_place_in_time(tmp_path):
    recording = Recording(tmp_path / "call.json", "test", "1")
    recording.add("speech_started", t_ms=100, stretch=1, at_ms=50)
    recording.add("speech_started", t_ms=900, stretch=2, at_ms=850)
    recording.add("speech_ended", t_ms=500, inferred=True, stretch=1, at_ms=300)
    recording.close()
    events = events_in(recording.path)[1:]
    assert [(event["t_ms"], event.get("inferred")) for event in events] == [
        (100, None),
        (500, True),
        (900, None),
    ]


def test_no_session_writes_over_another(tmp_path):
    path = tmp_path / "new" / "call.specdemo.json"
    first, second = Recording(path, "test", "1"), recorded(path, "second")
    say(first, "first")
    first.close()
    assert events_in(path)[-1]["text"] == "first"
    assert events_in(second)[-1]["text"] == "second"
    assert {each.name for each in path.parent.iterdir()} == {"call.specdemo.json", "call-2.specdemo.json"}


def test_an_empty_file_is_used(tmp_path):
    (tmp_path / "call.json").touch()
    assert recorded(tmp_path / "call.json", "Hello") == tmp_path / "call.json"


def test_a_folder_gets_a_file_for_each_session(tmp_path):
    paths = {recorded(tmp_path, "Hello"), recorded(tmp_path, "Hello")}
    assert len(paths) == 2
    assert set(tmp_path.glob("test-*.specdemo.json")) == paths


def test_a_path_that_cannot_be_written_is_only_a_warning(tmp_path, caplog):
    (tmp_path / "file").write_bytes(b"")
    with caplog.at_level(logging.WARNING):
        assert recorded(tmp_path / "file" / "call.json", "Hello") is None
    assert len(caplog.records) == 1


def test_a_full_disk_leaves_the_last_whole_file(tmp_path, monkeypatch):
    recording = Recording(tmp_path / "call.json", "test", "1")

    def write_half(path, content):
        with path.open("wb") as opened:
            opened.write(content[:20])
        raise OSError("No space left on device")

    monkeypatch.setattr(file.Path, "write_bytes", write_half)
    say(recording, "Hello")
    recording.close()
    assert [event["type"] for event in events_in(recording.path)] == ["ready"]
    assert list(tmp_path.iterdir()) == [recording.path]


def test_a_killed_process_leaves_a_file_that_opens(tmp_path):
    program = """
import os, signal, sys, time
from specdemo_observer.recording import Recording
recording = Recording(sys.argv[1], "test", "1")
while b"speech_started" not in recording.path.read_bytes():
    recording.add("speech_started", stretch=recording.new_id(), at_ms=0)
    time.sleep(0.01)
os.kill(os.getpid(), signal.SIGKILL)
"""
    path = tmp_path / "call.json"
    # With -S, it could import no installed package.
    done = subprocess.run([sys.executable, "-S", "-c", program, path], cwd=ROOT / "observer")
    assert done.returncode == -signal.SIGKILL
    assert events_in(path)[1]["type"] == "speech_started"


def test_the_words_can_be_left_out_and_the_figures_stay(tmp_path):
    recording = Recording(tmp_path / "call.json", "test", "1", words=False)
    for event in json.loads(OBSERVED.read_bytes())["events"][1:]:
        recording.add(event.pop("type"), **{name: value for name, value in event.items() if name != "seq"})
    recording.close()
    assert "menu" not in recording.path.read_text("utf-8")
    assert "question" not in recording.path.read_text("utf-8")
    assert events_in(recording.path)[-1]["total"] == events_in(OBSERVED)[-1]["total"]


def test_values_that_are_not_json_do_not_spoil_the_file(tmp_path):
    recording = Recording(tmp_path / "call.json", "test", "1")
    recording.add("turn_confirmed", turn=1, reply=1, text="a\ud800" + "b" * 20_000, end_ms=0)
    recording.add("tool_proposed", call=2, reply=1, name="f", arguments={"n": float("nan"), "p": Path("a")})
    recording.close()
    assert events_in(recording.path)[-1]["arguments"] == {"n": "NaN", "p": "a"}


def test_a_call_past_the_limits_keeps_its_start(tmp_path):
    recording = Recording(tmp_path / "call.json", "test", "1")
    for turn in range(1, 2600):
        recording.add("turn_confirmed", turn=turn, reply=turn, text="Hello", end_ms=0)
    recording.close()
    assert events_in(recording.path)[-1]["turn"]["turn"] == 2500


def test_an_observed_file_gets_its_ledger_once():
    opened = read_recording(OBSERVED.read_bytes())
    total = opened.events[-1]["total"]
    assert (total["drafts"], total["wasted_requests"], total["used_requests"]) == (2, 1, 1)
    assert total == {name: opened.events[-1]["turn"][name] for name in total}
    assert read_recording(write_recording(opened)) == opened


def test_an_observed_file_that_the_ledger_cannot_follow_is_refused():
    top = json.loads(OBSERVED.read_bytes())
    index, ready = next((i, event) for i, event in enumerate(top["events"]) if event["type"] == "draft_ready")
    ready["reply"] = 999
    with pytest.raises(AgentError, match=rf"events\[{index}\] does not fit"):
        read_recording(json.dumps(top).encode())
