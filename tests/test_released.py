"""What the last release offered and stored still works. That release made the fixtures: never edit them."""

import inspect
import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module
from operator import attrgetter

import pytest

from agent.personas.desk import Desk, MemoryRecords
from agent.personas.registry import load_persona
from agent.recordings.file import read_recording, write_recording
from tests.recordings import VERSION_1
from tests.serving import ROOT

RELEASE = ROOT / "tests" / "fixtures" / "release-1705179"
# Internal helpers that a library, or the typed log, has replaced. Nothing that was public may be listed here.
REPLACED = {
    "agent.engines.openai_llm": "HISTORY_CHARACTERS",
    "agent.personas.phrasing": "ASKS_ABOUT ASKS_WHETHER is_only_politeness",
    "agent.personas.said": "says_nothing_else",
    "agent.runtime.transcriber": "early_final_holds",
    "agent.runtime.fields": "Fields",
    "agent.runtime.scripted_rag": "read_findings",
    "agent.lessons.passages": "read_passage read_formula",
    "agent.runtime.recording.shapes": "Kind Shape WHOLE TEXT TERM FLAG MS AMOUNT LEVEL EVERY_EVENT EVENTS "
    "check_shape check_trace",
}


def rows(name):
    return [line.split() for line in (RELEASE / name).read_text(encoding="utf-8").splitlines()]


NAMES = {module: names for module, *names in rows("names.txt")}
SIGNATURES = {name: parameters for name, *parameters in rows("signatures.txt")}
NEEDS_PYTORCH = {"agent.rag.training.tuning": pytest.mark.reference}


@pytest.mark.parametrize("module", [pytest.param(name, marks=NEEDS_PYTORCH.get(name, ())) for name in NAMES])
def test_every_module_and_name_still_imports(module):
    imported = import_module(module)
    assert {name for name in NAMES[module] if not hasattr(imported, name)} == set(
        REPLACED.get(module, "").split()
    )


def test_nothing_public_was_replaced():
    assert not {name.partition(":")[0] for name in SIGNATURES} & REPLACED.keys()


def test_an_old_name_is_the_same_object_as_the_new_one():
    from agent.runtime import shelf

    from agent.live import pool

    assert shelf is pool and shelf.Shelf is pool.EnginePool


def parameters_of(function):
    """As signatures.txt has them: * before one that must be named, and = after one that is optional."""
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def test_public_arguments_keep_their_order_and_new_ones_are_optional():
    for name, before in SIGNATURES.items():
        module, _, attribute = name.partition(":")
        found = attrgetter(attribute)(import_module(module))
        if before:
            now = parameters_of(found)
            kept = [each for each in now if each in before]
            assert kept == before and all(each.endswith("=") for each in now if each not in before), name
            in_order = [each for each in before if not each.startswith("*")]
            assert now[: len(in_order)] == in_order, name


def test_the_released_library_example_runs_unchanged(engines):
    command = [sys.executable, RELEASE / "library_example.txt", "static/samples/afterthought.wav"]
    said = subprocess.run(
        command,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    assert re.search(r"You said: What is the tallest mountain.*Africa.* \(\d+ ms\)\nKept: 1 ", said)


def test_the_released_persona_example_runs_unchanged(tmp_path):
    (file := tmp_path / "painter.py").write_bytes((RELEASE / "personas_example.txt").read_bytes())
    (tool,) = load_persona(file).tools
    assert tool.run({"colour": "blue"}, Desk(MemoryRecords(), "en")) == "The wall is blue now."


OPEN_EVERYTHING = """
import json, re, django
django.setup()
from django.core.management import call_command
from django.test import Client
from specdemo.documents import store
from specdemo.models import Document
from specdemo.talk.sentences import DatabaseMemory
call_command("migrate", verbosity=0)
browser = Client(headers={"host": "localhost"})
browser.cookies["specdemo_visitor"] = "0123456789abcdef" * 2
recording = re.search(r"/recordings/[-0-9a-f]{36}/", browser.get("/recordings/").text)[0]
DatabaseMemory("0123456789abcdef" * 2).remember("The usual.")
seen = {path: browser.get(path).text for path in ("/sentences/", "/rows/", "/watch/", recording + "export/")}
passages = store.index_of((Document.objects.get(name="notes.txt").pk,)).passages
print(json.dumps([*seen.values(), passages[0].text]))
"""


def test_a_released_database_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "specdemo.sqlite3")) as database:
        database.executescript((RELEASE / "database.sql").read_text(encoding="utf-8"))
        ((token,),) = database.execute("SELECT token FROM watch_link")
    environment = {**os.environ, "SPECDEMO_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", OPEN_EVERYTHING], env=environment, cwd=ROOT, capture_output=True, check=True
    )
    sentences, bookings, sharing, exported, passage = json.loads(done.stdout)
    assert "The usual." in sentences
    assert "8 pm" in bookings and "window" in bookings and token in sharing and "Amber Hall" in passage
    assert json.loads(exported) == json.loads(VERSION_1.read_bytes())


def test_a_released_recording_file_opens_whole():
    recording = read_recording(VERSION_1.read_bytes())
    assert json.loads(write_recording(recording)) == json.loads(VERSION_1.read_bytes())
