"""What the last release offered and stored still works. That release made the fixtures: never edit them."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

from agent.personas.desk import Desk, MemoryRecords
from agent.personas.registry import load_persona
from agent.recordings.file import read_recording, write_recording
from tests.support.recordings import VERSION_1
from tests.support.serving import ROOT

RELEASE = ROOT / "tests" / "fixtures" / "release-1705179"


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
