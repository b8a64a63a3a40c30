"""What each release offered and stored still works. That release made the fixtures: never edit them."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest

from agent import Desk, MemoryRecords, load_persona
from agent.recordings.file import read_recording, write_recording
from tests.support.recordings import VERSION_1
from tests.support.serving import ROOT

FIRST, SECOND = (ROOT / "tests" / "fixtures" / f"release-{commit}" for commit in ("1705179", "863a59a"))
EXPORTED, DOWNLOADED = SECOND / "exported.specdemo.json", SECOND / "downloaded.specdemo.json"


def output_of(*arguments, folder=ROOT, **variables):
    done = subprocess.run(
        [sys.executable, *arguments],
        env={**os.environ, "PYTHONPATH": str(ROOT), **variables},
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_library_example_runs_unchanged():
    said = output_of(SECOND / "library_example.txt", "static/samples/afterthought.wav")
    assert re.search(r"You said: What is the tallest mountain.*Africa.* \(\d+ ms\)\nKept: 1 ", said)


def test_the_example_engines_run_unchanged(tmp_path):
    shutil.copy(SECOND / "engines_example.txt", tmp_path / "mine.py")
    settings = str(SECOND / "settings_example.txt")
    checked = output_of(ROOT / "manage.py", "doctor", "--json", folder=tmp_path, SPECDEMO_ENV_FILE=settings)
    working = [line["model"] for line in map(json.loads, checked.splitlines()) if line["ok"]]
    assert working == ["mine.py:Deaf", "mine:Echo", "mine.py", "mine.py:Counter"]


@pytest.mark.parametrize("release", [FIRST, SECOND], ids=lambda path: path.name)
def test_the_persona_example_runs_unchanged(release, tmp_path):
    shutil.copy(release / "personas_example.txt", tmp_path / "painter.py")
    (tool,) = load_persona(tmp_path / "painter.py").tools
    assert tool.run({"colour": "blue"}, Desk(MemoryRecords(), "en")) == "The wall is blue now."


OPEN_EVERYTHING = """
import datetime, json, re, django
django.setup()
from django.core.management import call_command
from django.test import Client
from specdemo.classroom import store as polls, voters
from specdemo.classroom.models import token_of
from specdemo.documents import store as documents
from specdemo.models import Document
from specdemo.serving import pasted_personas
from specdemo.talk.sentences import DatabaseMemory

call_command("migrate", verbosity=0)
call_command("makemigrations", check=True, verbosity=0)
browser = Client(headers={"host": "localhost"})
browser.cookies["specdemo_visitor"] = visitor = "0123456789abcdef" * 2
DatabaseMemory(visitor).remember("The usual.")
seen = {page: browser.get(f"/{page}/").text for page in ("sentences", "rows", "watch", "recordings")}
recording = re.search(r"/recordings/[-0-9a-f]{36}/", seen["recordings"])[0]
pasted_personas.store(visitor, 'prompt = "Be brief."')
seen["pasted"] = pasted_personas.text_of(visitor)
seen["export"] = browser.get(f"{recording}export/").json()

index = documents.index_of((Document.objects.get(name="notes.txt").pk,))
seen["passages"] = [passage.text for passage in index.passages]
seen["vectors"] = [float(vector @ vector) for vector in index._vectors]

polls.KEPT_FOR = datetime.timedelta(days=100 * 365)  # or the poll would have expired
poll = polls.snapshot(token_of(visitor)).poll
seen["poll"] = poll and [poll.state, *(poll.votes[voters.pseudonym(voter * 32, poll.key)] for voter in "abc")]
print(json.dumps(seen))
"""


@pytest.mark.parametrize(
    ("release", "recording", "sentences", "poll"),
    [
        (FIRST, VERSION_1, [], None),
        (SECOND, EXPORTED, ["Book a table for two at 8pm by the window."], ["revealed", 1, 2, 2]),
    ],
    ids=[FIRST.name, SECOND.name],
)
def test_a_database_opens_whole(release, recording, sentences, poll, tmp_path):
    with closing(sqlite3.connect(tmp_path / "specdemo.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text(encoding="utf-8"))
        ((token,),) = database.execute("SELECT token FROM watch_link")
        ((passage,),) = database.execute("SELECT text FROM specdemo_storedpassage WHERE text LIKE '%Amber%'")
    seen = json.loads(output_of("-c", OPEN_EVERYTHING, SPECDEMO_HOME=str(tmp_path)))
    assert set(re.findall("<li>(.*?) <small>", seen["sentences"])) == {*sentences, "The usual."}
    assert set(re.findall("</small> (.*?)</span>", seen["rows"])) == {"2", "8 pm", "window"}
    assert f"/watch/{token}/" in seen["watch"]
    assert seen["export"] == json.loads(recording.read_bytes())
    assert seen["passages"] == [passage]
    assert seen["vectors"] == [pytest.approx(1, abs=0.01)]
    assert seen["poll"] == poll
    assert seen["pasted"] == 'prompt = "Be brief."'


@pytest.mark.parametrize("file", [VERSION_1, EXPORTED, DOWNLOADED], ids=lambda path: path.name)
def test_a_recording_file_opens_whole(file):
    stored = json.loads(file.read_bytes())
    recorded = datetime.fromisoformat(stored["recorded"]).isoformat(timespec="seconds")
    assert json.loads(write_recording(read_recording(file.read_bytes()))) == stored | {"recorded": recorded}
