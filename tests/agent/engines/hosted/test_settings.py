"""Settings that must not change their meaning on the way: paths, a passcode, and models' names."""

import os
import re

import pytest
from django.test import Client

from agent.engines import selection as catalogue
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.live.pool import Status
from specdemo.env_file import read_env_file
from specdemo.serving.engines import engine_pool
from tests.support.serving import ROOT


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    return os.environ


def read(folder, line):
    (folder / ".env").write_text(line, encoding="utf-8")
    read_env_file(folder / ".env")


@pytest.mark.parametrize("name", ["SPECDEMO_HOME", "SPECDEMO_LESSONS", "SPECDEMO_VOICE", "HF_HOME"])
def test_a_path_with_control_characters_is_refused_with_a_way_that_works(tmp_path, environment, name):
    with pytest.raises(AgentError, match=f"{name} has a control character") as refusal:
        read(tmp_path, rf'{name}="C:\temp\new"')
    read(tmp_path, re.search(r"as in (\S+),", str(refusal.value))[1])
    assert environment[name] == r"C:\temp\new"


@pytest.mark.parametrize("file", [".env.example", "docs/settings.md"])
def test_the_docs_show_how_to_write_a_passcode_with_a_hash(tmp_path, environment, file):
    (line,) = re.findall(r"SPECDEMO_PASSCODE='.*'", (ROOT / file).read_text(encoding="utf-8"))
    read(tmp_path, line)
    assert environment["SPECDEMO_PASSCODE"] == "room #12 autumn"


@pytest.mark.parametrize(
    ("kind", "variables", "sent"),
    [
        ("llm", {"SPECDEMO_LLM_MODEL": "HuggingFaceTB/SmolLM2-135M-Instruct"}, "gpt-5.4-mini"),
        ("llm", {"SPECDEMO_LLM": "local", "SPECDEMO_LLM_MODEL": "tuned"}, "gpt-5.4-mini"),
        ("stt", {"SPECDEMO_STT_MODEL": r"C:\models\whisper"}, "gpt-transcribe"),
        ("tts", {"SPECDEMO_VOICE": "en_US-ljspeech-medium"}, "en-US-AriaNeural"),
        ("llm", {"SPECDEMO_LLM": "openai", "SPECDEMO_LLM_MODEL": "Qwen/Qwen3-8B"}, "Qwen/Qwen3-8B"),
        ("llm", {"SPECDEMO_LLM_MODEL": "gpt-4.1"}, "gpt-4.1"),
        ("tts", {"SPECDEMO_TTS": "edge", "SPECDEMO_VOICE": "en-GB-RyanNeural"}, "en-GB-RyanNeural"),
        ("tts", {"SPECDEMO_TTS": "openai", "SPECDEMO_VOICE": "af_heart"}, "af_heart"),
    ],
)
def test_hosted_sends_no_local_models_name(environment, caplog, kind, variables, sent):
    environment.update(variables)
    catalogue.choose_hosted()
    spec = catalogue.configured(kind, Selection())
    assert (spec.hosted, spec.model) == (True, sent)
    assert ("--hosted ignores" in caplog.text) == (sent not in variables.values())


@pytest.mark.parametrize(
    ("chosen", "on_the_page", "voice"),
    [
        ("piper", "piper", "mine"),
        ("edge", "edge", "mine"),
        ("piper", "edge", "zh-CN-XiaoxiaoNeural"),
        ("edge", "piper", "kokoro:zf_xiaoxiao"),
        ("openai", "openai", "alloy"),
    ],
)
def test_the_chinese_voice_stays_with_its_engine(environment, chosen, on_the_page, voice):
    environment.update(SPECDEMO_TTS=chosen, SPECDEMO_VOICE_ZH="mine")
    spec, _ = catalogue.speaker_of("zh", catalogue.configured("tts", Selection(tts=on_the_page)))
    assert spec.model == voice


@pytest.mark.parametrize(
    ("hosts", "drafter", "told"), [({"llm": "127.0.0.1:1"}, "", True), ({}, "openai", True), ({}, "", False)]
)
def test_compare_says_where_passages_go_whichever_agent_talk_has(
    environment, monkeypatch, hosts, drafter, told
):
    environment.update(SPECDEMO_DRAFTER=drafter, OPENAI_BASE_URL="http://127.0.0.1:1/v1")
    monkeypatch.setattr(engine_pool, "status", lambda selection: Status(ready=True, destinations=dict(hosts)))
    page = Client(headers={"host": "localhost"}).get("/compare/").text
    assert ("Passages of the documents go to 127.0.0.1:1." in page) == told
