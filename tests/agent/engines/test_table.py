"""A new engine is one module and one row. These tests add some to a copy of `agent`, as the docs say to."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from agent.engines.table import ENGINES
from tests.serving import ROOT

MODULES = {
    "deaf": """
class Recogniser:
    async def transcribe(self, speech, job):
        return "What is the capital of France?"

def load(model, worker, on_progress):
    return Recogniser()
""",
    "curt": """
class Model:
    languages = {"en"}

    async def generate(self, chat, job):
        yield "Paris."

def load(model, worker, on_progress):
    return Model()
""",
}
ROWS = """
Row("stt", "deaf", "agent.engines.local.deaf", "Deaf"),
Row("llm", "curt", "agent.engines.local.curt", "Curt", {"en": Model("curt-1")}, host=lambda: "curt.invalid"),
"""
USE_THEM = """
import asyncio, io, json, os, sys, django
django.setup()
from django.core.management import call_command
from django.test import Client
from agent import AgentError, Selection
from specdemo.engines import engine_pool

def output_of(*command):
    call_command(*command, stdout=(output := io.StringIO()))
    return output.getvalue()

call_command("migrate", verbosity=0)
chosen = {"stt": "deaf", "llm": "curt", "tts": "beep"}
selection = Selection.taken_from(dict(chosen))
seen = {"names": asyncio.run(engine_pool.engines(selection)).names}
seen["samples"] = len(asyncio.run(engine_pool.speak("Hello.", selection)))
seen["chinese"] = engine_pool.status(Selection("zh", **chosen)).errors
seen["transcribe"] = output_of("transcribe", "--stt", "deaf", sys.argv[1])
browser = Client(headers={"host": "localhost"})
browser.cookies["specdemo_settings"] = "language=en&stt=deaf&llm=curt&tts=beep"
seen |= {"talk": browser.get("/").text, "compare": browser.get("/compare/").text}
seen["talk_zh"] = browser.get("/", headers={"accept-language": "zh-hans"}).text
os.environ.update({f"SPECDEMO_{kind.upper()}": choice for kind, choice in chosen.items()})
seen["doctor"] = output_of("doctor")
seen["replay"] = output_of("replay", "--json", sys.argv[1])
seen["modules"] = list(sys.modules)
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    ignored = shutil.ignore_patterns("*.safetensors", "table.*.pyc")
    engines = shutil.copytree(ROOT / "agent", folder / "agent", ignore=ignored) / "engines"
    page = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    _, beep, row = re.findall("```(?:python|text)\n(.*?)```", page, re.S)
    for name, source in {"beep": beep, **MODULES}.items():
        (engines / "local" / f"{name}.py").write_text(source, encoding="utf-8")
    table = (engines / "table.py").read_text(encoding="utf-8")
    table = table.replace("\nENGINES = (", f"\nENGINES = ({row}{ROWS}")
    (engines / "table.py").write_text(table, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-c", USE_THEM, ROOT / "static" / "samples" / "question.wav"],
        env={**os.environ, "PYTHONPATH": str(ROOT), "SPECDEMO_HOME": str(folder / "home")},
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_pool_loads_them(seen):
    assert seen["names"] == {"stt": "deaf", "llm": "curt-1", "tts": "beep"} and seen["samples"] > 0


def test_no_other_engine_is_imported(seen):
    assert [row.module for row in ENGINES if row.module in seen["modules"]] == []


def test_the_form_offers_them_in_both_languages(seen):
    assert '<option value="beep" selected>Local: beeps<' in seen["talk"]
    assert '"beep" selected>本地：蜂鸣<' in seen["talk_zh"] and '"deaf" selected>Deaf<' in seen["talk_zh"]


@pytest.mark.parametrize("page", ["talk", "compare"])
def test_the_pages_use_them_and_say_where_the_words_go(seen, page):
    assert "&quot;tts&quot;: &quot;beep&quot;" in seen[page] and "Your words go to curt.invalid" in seen[page]


def test_the_commands_use_them(seen):
    assert re.findall(r"^ok +(.*?):", seen["doctor"], re.M) == [
        "recogniser deaf (local)",
        "language model curt-1 (curt.invalid)",
        "voice beep (local)",
    ]
    assert "capital of France" in seen["transcribe"]
    assert [turn["reply"] for turn in json.loads(seen["replay"])["turns"]] == ["Paris."]


def test_a_language_that_a_row_has_no_model_for_is_refused(seen):
    assert seen["chinese"] == ["curt-1 was chosen for zh, but cannot speak it."]


def test_every_row_is_complete_and_has_a_name_of_its_own():
    assert len({(row.kind, row.choice) for row in ENGINES}) == len(ENGINES)
    for row in ENGINES:
        assert find_spec(row.module) and (isinstance(row.label, str) or row.label.keys() == {"en", "zh"})
