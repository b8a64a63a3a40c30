"""`demo --hosted`, `doctor` and the .env file."""

import json
import os
import re

import pytest

from agent.errors import AgentError
from agent.live.pool import EnginePool
from specdemo.env_file import read_env_file
from tests.support.calling import QUESTION, calling
from tests.support.commands import manage
from tests.support.serving import get
from tests.support.stand_in import KEY, refuses, says


async def test_hosted_talks_with_settings_from_a_file_and_downloads_nothing(service, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}\n", encoding="utf-8")
    monkeypatch.delenv("OPENAI_API_KEY")
    folders = {"SPECDEMO_ENV_FILE": str(tmp_path / ".env"), "SPECDEMO_CACHE": str(tmp_path / "cache")}
    with service.serving(
        "--hosted", env=folders | {"SPECDEMO_LOG_LEVEL": "INFO"}, log=tmp_path / "server.log"
    ) as server:
        async with calling(server.origin) as call:
            await call.until("ready")
            await call.say()
            assert (await call.until("reply_finished"))["heard"] == "Hello there."
        async with calling(server.origin, "base_url=http://127.0.0.1:1") as other:
            assert "no setting 'base_url'" in (await other.until("error"))["message"]
        page = get(server.origin).text
    assert ("chat", f"Bearer {KEY}") in service.keys
    assert f"Your audio goes to 127.0.0.1:{service.port}" in page
    assert KEY not in page + str(call.frames) + (tmp_path / "server.log").read_text(encoding="utf-8")
    assert [path.name for path in (tmp_path / "cache").rglob("*")] == ["uploading"]


@pytest.fixture
def own_pool(monkeypatch):
    """The process's pool would keep a client of this test's service."""
    for command in ("doctor", "transcribe"):
        monkeypatch.setattr(f"specdemo.management.commands.{command}.engine_pool", EnginePool())


def test_transcribe_says_when_speech_gave_no_words(own_pool, service):
    service.transcripts = [""]
    done = manage("transcribe", QUESTION, "--stt", "openai", "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout)["text"] == ""
    assert "has speech, but no words were recognised" in done.stderr


def doctor(*options):
    done = manage("doctor", *options)
    return done.returncode, done.stdout.splitlines()


def test_doctor_times_the_local_engines_and_checks_exactness(engines, service):
    status, lines = doctor()
    assert status == 0 and [bool(re.match(r"ok .* in \d+ ms", line)) for line in lines] == [True] * 3
    assert "bit-exact on this processor" in lines[1]
    assert not service.keys  # a key and an address are set, but nothing hosted was chosen


def test_doctor_gives_a_timing_for_each_sample_and_tries_a_tool(own_pool, service):
    service.chat = [says("It is Paris.", each_s=0.01)]
    status, lines = doctor("--hosted", "--json", "--repeat", "2")
    results = {result["check"]: result for result in map(json.loads, lines)}
    timings = {name: values for result in results.values() for name, values in result["timings"].items()}
    assert {name: [type(value) for value in values] for name, values in timings.items()} == {
        key: [int, int] for key in ("final_ms", "first_token_ms", "tokens_per_s", "tts_ms")
    }
    assert status == 0 and results["tools"]["warning"] and "--jinja" in results["tools"]["message"]
    assert len({request["messages"][-1]["content"] for request in service.seen["chat"]}) == 4


def test_doctor_says_what_is_wrong_and_tries_the_rest(own_pool, service):
    service.chat = [refuses(401)]
    status, lines = doctor("--hosted")
    assert (status, [line.split()[0] for line in lines]) == (1, ["ok", "FAILED", "ok"])
    assert "Check OPENAI_API_KEY" in lines[1]


@pytest.fixture
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {"KEPT": "real"})
    return os.environ


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_env_file_reads_the_same_however_it_was_saved(tmp_path, environment, encoding):
    text = 'A=a$b\n\n# note\nexport B = "two words"\nBODY={"x": {"y": false}}\nKEPT=file\nEMPTY=\n'
    (tmp_path / ".env").write_text(text, encoding=encoding, newline="\r\n")
    read_env_file(tmp_path / ".env")
    assert {name: value for name, value in environment.items() if "PYTEST" not in name} == {
        "KEPT": "real",
        "A": "a$b",
        "B": "two words",
        "BODY": '{"x": {"y": false}}',
    }


def test_a_bad_line_is_named_by_its_number_and_never_shown(tmp_path, environment):
    (tmp_path / ".env").write_text(f"A=1\n\nOPENAI_API_KEY: {KEY}\n", encoding="utf-8")
    with pytest.raises(AgentError, match="line 3 is not") as refusal:
        read_env_file(tmp_path / ".env")
    assert KEY not in str(refusal.value)


def test_a_value_that_the_system_refuses_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("SPECDEMO_ENV_FILE")
    (tmp_path / ".env").write_text("# " + "notes " * 50 + "\nOPENAI_API_KEY=a\0b\n", encoding="utf-8")
    with pytest.raises(AgentError, match="OPENAI_API_KEY has a character"):
        read_env_file(tmp_path / ".env")
