import json
import os
import re
import socket
import subprocess

import psutil
import pytest

from specdemo.management.timeline import draw
from tests.agent.conversation.test_prediction import USUAL, order
from tests.browser.logs import log_of, said
from tests.support.calling import QUESTION, calling
from tests.support.commands import manage
from tests.support.serving import MANAGE, ROOT, Server, free_port, get, listening, serving
from tests.support.stand_in import stand_in

WRONG_GUESS = ROOT / "tests" / "scenarios" / "speculation" / "wrong-guess.json"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def in_a_process(*arguments, **environment):
    command = [*MANAGE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)
    assert "Traceback" not in done.stderr
    return done


def test_help_lists_our_commands_first_with_what_each_does():
    _usage, ours, djangos = in_a_process("help").stdout.split("\n\n")
    summaries = dict(re.findall(r"^  (\w+) +(\w.+)", ours, re.M))
    files = ROOT.glob("*/management/commands/[a-z]*.py")
    assert set(summaries) == {file.stem for file in files}
    assert ours.split()[:4] == ["demo", "Serve", "the", "demo."]
    assert "migrate" in djangos and "simulate" not in djangos


def test_simulate_draws_a_timeline_in_any_locale():
    done = in_a_process("simulate", WRONG_GUESS, ROOT / "tests/scenarios/text/chunks-zh.json", **ASCII_LOCALE)
    llm_lane = next(line for line in done.stdout.splitlines() if line.startswith("LLM"))
    assert 0 < llm_lane.index("╳") < llm_lane.index("▒")
    assert "gap 600 ms" in done.stdout and "好的" in done.stdout and "Simulated" in done.stdout


def test_simulate_draws_work_ahead_as_no_discard_and_reused_audio_as_kept():
    lines = manage("simulate", ROOT / "agent/lessons/built_in/17-repair.json").stdout.splitlines()
    llm, tts = (next(line for line in lines if line.startswith(lane)) for lane in ("LLM", "TTS"))
    assert "~" in llm
    assert "╳" not in llm + tts
    assert tts.index("▒") < llm.rindex("~")
    assert "reused tokens 4, TTS characters 17" in lines[-2]


def test_simulate_draws_a_failed_reply_as_discarded(tmp_path):
    scenario = json.loads(WRONG_GUESS.read_text(encoding="utf-8"))
    (file := tmp_path / "fails.json").write_text(json.dumps(scenario | {"failing_requests": [1, 2]}), "utf-8")
    lines = manage("simulate", file, "--mode", "off").stdout.splitlines()
    assert set(next(line for line in lines if line.startswith("LLM")).removeprefix("LLM")) == {" ", "╳"}


def test_the_text_timeline_marks_transcripts_and_only_the_work_done_while_hidden(capsys, monkeypatch):
    def marks(log):
        draw({"events": log, "turns": [], "errors": []})
        rows = (line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
        return {
            lane: re.sub(r"(.)\1+", r"\1", "".join(rest).replace(" ", ""))
            for lane, *rest in filter(None, rows)
        }

    monkeypatch.setenv("COLUMNS", "120")
    user = [said(0, 1000, "One tea", interims=[{"at_ms": 500, "text": "One"}])]
    early, late, off = (
        marks(log_of(user, [{"say": "Coming up."}], **settings))
        for settings in ({}, {"wait_ms": 300}, {"mode": "off"})
    )
    assert early["STT"] == "·─▪"
    assert [run["LLM"] for run in (early, late, off)] == ["▒─", "▒█", "█"]


def test_the_text_timeline_says_what_was_predicted(capsys):
    draw(order("A large mocha."))
    assert f'predicted "{USUAL}" after "A large": discarded' in capsys.readouterr().out


def test_a_bad_file_gets_one_line_and_the_others_are_still_done():
    done = manage("simulate", "absent.json", WRONG_GUESS, "--mode", "off", "--json")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "absent.json" in done.stderr
    assert json.loads(done.stdout)["turns"][0]["gap_ms"] == 1100


def test_say_spells_out_each_text_in_its_language_without_a_voice():
    done = manage("say", "Pay $3.", "😀", "6km远", "--json", SPECDEMO_VOICE="absent.onnx")
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"text": "Pay $3.", "spoken": "Pay three dollars."},
        {"text": "6km远", "spoken": "六公里远"},
    ]
    assert (done.returncode, done.stderr) == (1, "Text 2 has nothing to say.\n")


def test_what_say_saves_is_heard_as_it_was_written(engines, tmp_path):
    assert manage("say", "The ticket costs $6.25.", "--out", tmp_path / "said.wav").returncode == 0
    assert "$6.25" in manage("transcribe", tmp_path / "said.wav").stdout


@pytest.mark.parametrize(("name", "cause"), [("said.mp3", "ends in .wav"), ("absent/said.wav", "no folder")])
def test_say_names_a_file_that_it_cannot_save(tmp_path, name, cause):
    done = manage("say", "Hello.", "--out", tmp_path / name)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cause in done.stderr


def test_transcribe_names_a_file_that_is_not_audio_and_hears_the_others(engines):
    done = manage("transcribe", QUESTION, WRONG_GUESS, "--json")
    assert json.loads(done.stdout)["text"] == "What is the capital of France?"
    assert done.returncode == 1
    assert "wrong-guess.json" in done.stderr


def test_replay_answers_a_recording(engines):
    done = manage("replay", QUESTION, "--json")
    assert done.returncode == 0
    assert "Paris" in json.loads(done.stdout)["turns"][0]["heard"]


def test_generate_gives_the_same_text_in_fewer_passes(engines, tmp_path):
    prompt = {"prompt": "Repeat exactly: the red fox ran over the old stone bridge at dawn."}
    (tmp_path / "prompts").write_text(f"{json.dumps(prompt)}\r\n\r\n", encoding="utf-8-sig")
    off, on = (
        json.loads(manage("generate", "--json", "--prompts", tmp_path / "prompts", "--lookahead", way).stdout)
        for way in ("off", "on")
    )
    assert "stone bridge" in on["text"] == off["text"]
    assert on["passes"] < on["tokens"] == off["tokens"] == off["passes"]


@pytest.mark.parametrize(
    ("options", "prompts", "reason"),
    [
        ([], '{"prompt": "a"}\n{"question": "b"}', "line 2: prompt is missing"),
        (["--top-p", "2"], '{"prompt": "a"}', "--top-p must be a number from 0 to 1"),
    ],
)
def test_generate_names_bad_input_in_one_line(tmp_path, options, prompts, reason):
    (tmp_path / "prompts").write_text(prompts)
    done = manage("generate", *options, "--prompts", tmp_path / "prompts")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert reason in done.stderr


def test_a_port_in_use_is_named_with_the_fix():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = in_a_process("demo", "--no-browser", "--port", taken.getsockname()[1])
    assert done.returncode == 1 and "is in use" in done.stderr and "--port" in done.stderr


@pytest.mark.slow
async def test_the_page_is_served_when_a_download_fails(tmp_path):
    no_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "SPECDEMO_CACHE": tmp_path}
    with serving(env=no_hub) as server:
        async with calling(server.origin) as call:
            assert "whisper-base" in (await call.until("error"))["message"]
        assert get(server.origin).status_code == 200
        assert get(f"{server.origin}/healthz").status_code == 503


@pytest.mark.slow
def test_the_habitual_runserver_works(tmp_path):
    with stand_in() as service:
        hosted = dict.fromkeys(("SPECDEMO_STT", "SPECDEMO_LLM", "SPECDEMO_TTS"), "openai")
        hosted |= dict.fromkeys(("OPENAI_BASE_URL", "SPECDEMO_TTS_BASE_URL"), service.url)
        command = [*MANAGE, "runserver", "--noreload", str(port := free_port())]
        process = subprocess.Popen(command, env={**os.environ, **hosted, "SPECDEMO_HOME": str(tmp_path)})
        with listening(process, port, "runserver did not start."):
            server = Server(port, psutil.Process(process.pid))
            server.wait_for_engines()
            assert get(f"{server.origin}/static/samples/manifest.jsonl").status_code == 200
