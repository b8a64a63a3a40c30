"""A disk or a database that fails, under real server processes."""

import asyncio
import errno
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from unittest.mock import patch

import httpx2
import pytest
from channels.testing import HttpCommunicator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from agent.errors import AgentError
from specdemo.asgi import application
from specdemo.models import Document, Recording
from specdemo.serving.engines import engine_pool
from specdemo.talk.rows import DatabaseRecords
from tests.support.recordings import VERSION_1
from tests.support.serving import MANAGE, free_port, manage_after, serving

LESSONS_ONLY = ("demo", "--lessons-only", "--no-browser", "--port")
FILES_UP_TO_1_MB = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))"
EVENTS = json.dumps(json.loads(VERSION_1.read_bytes())["events"]).encode()


@contextmanager
def visiting(folder, code):
    """The visitor of a server that runs `code` first, and keeps its data and its log in `folder`."""
    options = {"env": {"SPECDEMO_HOME": folder}, "manage": manage_after(code), "log": folder / "server.log"}
    with (
        serving("--lessons-only", **options) as server,
        httpx2.Client(base_url=server.origin, trust_env=False, timeout=60) as visitor,
    ):
        visitor.get("/recordings/")
        visitor.headers["X-CSRFToken"] = visitor.cookies["csrftoken"]
        yield visitor


def logged_errors(folder):
    log = (folder / "server.log").read_text(encoding="utf-8")
    assert "Traceback" not in log
    return [line for line in log.splitlines() if " ERROR " in line]


@pytest.mark.slow
def test_an_upload_that_does_not_fit_on_the_disk_is_answered_and_logged(tmp_path):
    with visiting(tmp_path, FILES_UP_TO_1_MB) as visitor:
        paths = ("/recordings/save/", "/recordings/import/", "/documents/upload/")
        for path in paths:
            answer = visitor.post(path, files={"file": bytes(3_000_000)})
            assert answer.status_code == 507 and "disk is full" in answer.text
        assert visitor.post("/recordings/save/", files={"events": EVENTS}).status_code == 201
    lines = logged_errors(tmp_path)
    assert len(lines) == len(paths)
    assert all("a temporary file in" in line and "Free some space" in line for line in lines)


@pytest.mark.slow
def test_a_locked_database_is_named_and_a_damaged_one_too(tmp_path):
    file = tmp_path / "specdemo.sqlite3"
    impatient = "from specdemo.settings import DATABASES; DATABASES['default']['OPTIONS']['timeout'] = 0.5"
    with visiting(tmp_path, impatient) as visitor:
        saved = visitor.post("/recordings/save/", files={"events": EVENTS}).json()["url"]
        with closing(sqlite3.connect(file)) as other_program:
            other_program.execute("BEGIN EXCLUSIVE")
            page = visitor.post(f"{saved}rename/", data={"name": "New"}, headers={"Accept": "text/html"})
        assert page.status_code == 507 and "database is locked" in page.text and "<nav" in page.text
        assert visitor.post(f"{saved}rename/", data={"name": "New"}).status_code == 302

        file.write_bytes(b"not a database" * 1000)
        answers = [
            visitor.post("/recordings/save/", files={"events": EVENTS}),
            visitor.post("/recordings/import/", files={"file": VERSION_1.read_bytes()}),
            visitor.post(f"{saved}delete/"),
            visitor.post("/watch/share/"),
            visitor.post("/watch/revoke/"),
            visitor.get(f"{saved}export/"),
            visitor.get("/recordings/"),
        ]
    for answer in answers:
        assert answer.headers["Content-Type"].startswith("text/plain"), answer.url
        assert "database is damaged" in answer.text and str(tmp_path) not in answer.text
    locked, *damaged = logged_errors(tmp_path)
    assert str(file) in locked and "Close the other program" in locked
    assert len(damaged) == len(answers) and all(str(file) in line and "backup" in line for line in damaged)


@pytest.mark.slow
def test_a_kill_in_mid_save_leaves_each_recording_whole_or_absent(tmp_path):
    killed_by_the_write_past_1_mb = (
        f"{FILES_UP_TO_1_MB}; resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"
    )
    events, saved = json.loads(EVENTS), set()
    events[0]["padding"] = ["word " * 1000] * 60
    with visiting(tmp_path, killed_by_the_write_past_1_mb) as visitor, pytest.raises(httpx2.TransportError):
        for _ in range(4):
            saved.add(visitor.post("/recordings/save/", files={"events": json.dumps(events)}).json()["url"])
    assert saved
    assert (tmp_path / "specdemo.sqlite3-journal").exists()  # so the save was under way
    with visiting(tmp_path, "pass") as again:
        again.cookies.set("specdemo_visitor", visitor.cookies["specdemo_visitor"], domain="127.0.0.1")
        assert set(re.findall(r"/recordings/[0-9a-f-]{36}/", again.get("/recordings/").text)) == saved
        for url in saved:
            assert again.get(f"{url}export/").json()["events"] == events


@pytest.mark.parametrize(
    ("command", "name", "advice"),
    [
        (LESSONS_ONLY, "specdemo.sqlite3", "backup"),
        (("runserver",), "specdemo.sqlite3", "backup"),
        (("migrate", "--verbosity=0", "--database"), "specdemo.sqlite3", "backup"),
        (LESSONS_ONLY, "specdemo.sqlite3/", "writable"),
        (LESSONS_ONLY, "migrating.lock/", "writable"),
        (LESSONS_ONLY, "secret-key.lock/", "SPECDEMO_HOME"),
    ],
)
def test_the_start_names_the_file_that_it_cannot_use(tmp_path, command, name, advice):
    """A folder in a file's place stands in for a read-only folder, since permissions do not bind root."""
    if name.endswith("/"):
        (tmp_path / name).mkdir()
    else:
        (tmp_path / name).write_bytes(b"not a database" * 1000)
    result = subprocess.run(
        [*MANAGE, *command, "default" if "migrate" in command else str(free_port())],
        env=os.environ | {"SPECDEMO_HOME": str(tmp_path)},
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    [line] = result.stderr.splitlines()
    assert result.returncode and str(tmp_path / name) in line and advice in line


@contextmanager
def pragma(name, value):
    with connection.cursor() as cursor:
        (before,) = cursor.execute(f"PRAGMA {name}").fetchone()
        cursor.execute(f"PRAGMA {name} = {value}")
    try:
        # A tool has a connection of its own.
        with patch.dict(connection.settings_dict["OPTIONS"], init_command=f"PRAGMA {name} = {value}"):
            yield
    finally:
        connection.cursor().execute(f"PRAGMA {name} = {before}")


@pytest.mark.parametrize(
    ("failure", "cause"), [(("max_page_count", 1), "disk is full"), (("query_only", 1), "cannot write")]
)
def test_a_document_and_a_tool_say_why_nothing_was_stored(
    client, transactional_db, caplog, monkeypatch, failure, cause
):
    monkeypatch.setattr(engine_pool, "lessons_only", False)
    words = " ".join(f"Sentence number {number}." for number in range(5000))
    connection.cursor().execute("VACUUM")  # leaves no free page
    with pragma(*failure):
        with pytest.raises(AgentError, match=cause):
            DatabaseRecords("visitor").add("booking", {"note": words})
        assert [record.exc_info for record in caplog.records] == [None]
        answer = client.post("/documents/upload/", {"files": SimpleUploadedFile("a.txt", words.encode())})
    assert cause in answer.text
    assert not Document.objects.filter(name="a.txt").exists()


def no_space(*_args, **_named):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("copy", ["tempfile.TemporaryFile", "django.core.files.temp.NamedTemporaryFile"])
def test_djangos_own_copies_of_an_upload_may_be_the_ones_that_do_not_fit(monkeypatch, caplog, copy):
    monkeypatch.setattr(copy, no_space)
    body = encode_multipart(BOUNDARY, {"events": SimpleUploadedFile("events", bytes(3_000_000))})
    headers = [
        (b"host", b"localhost"),
        (b"cookie", b"csrftoken=" + b"a" * 32),
        (b"content-type", MULTIPART_CONTENT.encode()),
        (b"content-length", str(len(body)).encode()),
    ]

    async def save():
        request = HttpCommunicator(application, "POST", "/recordings/save/", body, headers)
        request.scope["client"] = ("127.0.0.1", 1)
        return await request.get_response(timeout=60)

    answer = asyncio.run(save())
    assert answer["status"] == 507 and b"disk is full" in answer["body"]
    assert [record.exc_info for record in caplog.records] == [None]


def test_a_bug_keeps_its_traceback(db, monkeypatch, caplog):
    def wrong_query(*_args, **_named):
        raise IntegrityError

    monkeypatch.setattr(Recording.objects, "filter", wrong_query)
    assert Client(raise_request_exception=False).get("/recordings/").status_code == 500
    assert caplog.records[0].exc_info[0] is IntegrityError
