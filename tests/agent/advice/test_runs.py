import json
import shutil

import pytest

from agent.advice.calls import pauses_ms
from agent.advice.runs import read_run, today_of
from tests.agent.advice.test_advise import advise, record
from tests.support.scripting import converse, said
from tests.support.serving import ROOT

OBSERVED = ROOT / "tests" / "fixtures" / "observed.specdemo.json"


def observed(path, *user, told=None, name="livekit", options=None, noticed_ms=0, replies=None, **settings):
    """A simulated conversation, saved as a framework's observer would save it."""
    script = {"replies": replies} if replies else {}
    events = converse(*user, settings={"turn_detection": "silence", **settings}, **script)["events"]
    events = [event for event in events if event["type"] != "ledger"]
    for event in events:
        if event["type"] == "speech_ended":
            event["t_ms"] += noticed_ms
    events.sort(key=lambda event: event["t_ms"])
    events[0] |= {
        "simulated": False,
        "source": {"name": name, "options": options},
        "settings": told or settings,
    }
    file = json.loads(OBSERVED.read_text(encoding="utf-8"))
    path.write_text(json.dumps(file | {"events": [event | {"seq": n} for n, event in enumerate(events)]}))
    return path


def test_a_run_gives_pauses_delays_and_token_counts():
    run = read_run(OBSERVED, 4000)
    assert [pauses_ms(turn) for turn in run.turns] == [[980]]
    assert run.gaps_ms == [1410]
    expected = {"final_ms": 200, "first_token_ms": 400, "tts_ms": 200, "prompt_tokens": 30, "reply_tokens": 6}
    assert run.samples[0].items() >= expected.items()


def test_the_measured_gap_stands_beside_the_simulated_one(tmp_path):
    shutil.copy(OBSERVED, tmp_path / "call.json")
    (tmp_path / "package.json").write_text("{}")
    output, errors, status = advise(tmp_path, "--json")
    (row,) = (row for row in map(json.loads, output.splitlines()) if row["present"])
    assert (row["mode"], row["wait_ms"], row["measured_gap_ms"], status) == ("llm-tts", 1400, 1410, 0)
    assert row["gap_ms"] == pytest.approx(1410, abs=10)
    assert "so the simulation fits your agent" in errors
    assert "In LiveKit Agents:" in errors
    assert "do not rely on this advice" in advise(tmp_path, "--first-token-ms", 2000)[0]


@pytest.mark.parametrize(
    ("again_ms", "stretches", "talk_overs"), [(1800, [2], 0), (2200, [2], 1), (3500, [1, 1], 0)]
)
def test_a_turn_that_was_confirmed_too_early_is_joined_again(tmp_path, again_ms, stretches, talk_overs):
    user = said(0, 1000, "A table"), said(again_ms, again_ms + 900, "for two")
    run = read_run(observed(tmp_path / "run.json", *user, mode="off", wait_ms=300), 4000)
    assert [len(turn) for turn in run.turns] == stretches
    assert (run.talk_overs, len(run.gaps_ms)) == (talk_overs, len(stretches) - talk_overs)


def test_no_wait_is_tried_under_the_silence_that_the_vad_needs(tmp_path):
    told = {"mode": "off", "wait_ms": 300}
    observed(tmp_path / "run.json", said(0, 900, "Hi"), told=told, noticed_ms=550, mode="off", wait_ms=560)
    rows = [json.loads(line) for line in advise(tmp_path, "--json")[0].splitlines()]
    assert min(row["wait_ms"] for row in rows) == 550
    assert [row["wait_ms"] for row in rows if row["present"]] == [550]


@pytest.mark.parametrize(("finalized", "shortest_ms"), [(False, 1900), (True, 0)])
def test_pipecat_waits_out_a_recogniser_that_finalises_nothing(tmp_path, finalized, shortest_ms):
    source = {"name": "pipecat", "options": {"finalized": finalized, "ttfs_p99_latency": 1.9}}
    path = observed(
        tmp_path / "run.json", said(0, 900, "Hi"), told={"mode": "off"}, **source, mode="off", wait_ms=1900
    )
    today = today_of([read_run(path, 4000)])
    assert (today.settings.wait_ms, today.shortest_wait_ms) == (1900, shortest_ms)
    assert ("so change nothing" in advise(tmp_path)[0]) != finalized


def test_a_turn_detector_that_beats_every_fixed_wait_is_kept(tmp_path):
    detecting = {
        "told": {"mode": "off", "wait_ms": 300},
        "options": {"turn_detection": "TurnDetector"},
        "mode": "off",
    }
    for number in range(3):
        observed(tmp_path / f"{number}.json", said(0, 900, "Hi"), wait_ms=300, **detecting)
    observed(
        tmp_path / "3.json", said(0, 900, "A table"), said(2900, 3500, "for two"), wait_ms=2100, **detecting
    )
    output = advise(tmp_path)[0]
    assert output.startswith("Keep your settings.")
    assert "min_delay" not in output


def test_a_runs_tools_are_simulated_as_held(tmp_path):
    replies = [{"say": "Done.", "tool": {"name": "book"}}]
    observed(tmp_path / "run.json", said(0, 900, "Hi"), replies=replies, mode="llm", wait_ms=900)
    output = advise(tmp_path)[0]
    assert "--tool-ms 100 --held-share 100%" in output
    assert "so the simulation fits your agent" in output


def test_a_call_with_both_a_run_and_its_audio_counts_once(tmp_path):
    shutil.copy(OBSERVED, tmp_path / "monday.specdemo.json")
    for name in ("monday.wav", "tuesday.wav"):
        record(tmp_path / name, [1], seconds=4)
    assert "Recordings: 2." in advise(tmp_path, "--waits", 500)[0]


def test_a_damaged_run_is_named_and_the_others_are_used(tmp_path):
    shutil.copy(OBSERVED, tmp_path / "good.json")
    (tmp_path / "cut.json").write_bytes(OBSERVED.read_bytes()[:900])
    output, errors, status = advise(tmp_path)
    assert status == 1
    assert "cut.json: Line" in errors
    assert "Recordings: 1." in output
