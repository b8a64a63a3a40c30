import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from filelock import FileLock

from agent.errors import AgentError
from agent.recordings import stored
from specdemo.access import capacity
from specdemo.models import StoredPassage
from specdemo.recordings.workers import saves
from specdemo.serving.engines import engine_pool
from tests.support.pdf import pdf
from tests.support.recordings import VERSION_1
from tests.support.serving import ROOT
from tests.support.stuck import stuck


def test_no_log_is_parsed_in_the_servers_own_process(client, db, monkeypatch):
    for name in ("read_recording", "from_json", "json"):
        monkeypatch.delattr(stored, name)  # the worker has its own copy of the module
    with VERSION_1.open("rb") as file:
        url = client.post("/recordings/import/", {"file": file}).json()["url"]
    assert client.get(f"{url}export/").json()["events"] == client.get(f"{url}events.json").json()
    assert "tallest mountain" in client.get(f"{url}turns.csv").text


@pytest.mark.parametrize(
    ("path", "field", "slow_step"),
    [
        ("/documents/upload/", "files", "specdemo.documents.store.keep"),
        ("/recordings/import/", "file", "specdemo.recordings.uploads.from_file"),
    ],
)
def test_a_save_does_not_wait_for_other_uploads(
    transactional_db, monkeypatch, tmp_path, path, field, slow_step
):
    monkeypatch.setattr(engine_pool, "lessons_only", False)
    monkeypatch.setattr("specdemo.documents.store.collection_of", lambda _visitor: [])
    monkeypatch.setattr(slow_step, partial(stuck, tmp_path))
    log = json.dumps(json.loads(VERSION_1.read_bytes())["events"]).encode()

    def post(path, field, content):
        return Client().post(path, {field: SimpleUploadedFile("a.txt", content)})

    with ThreadPoolExecutor() as pool, FileLock(tmp_path / "lock"):
        others = [pool.submit(post, path, field, b"Some words.") for _ in range(capacity.HEAVY_AT_ONCE)]
        while capacity.in_use["uploads"] < len(others) or not (tmp_path / "started").exists():
            assert not any(other.done() for other in others)
            time.sleep(0.01)
        assert pool.submit(post, "/recordings/save/", "events", log).result(60).status_code == 201


def test_no_document_is_parsed_in_the_servers_own_process(client, db, monkeypatch):
    monkeypatch.setattr(engine_pool, "lessons_only", False)
    monkeypatch.setattr("specdemo.documents.views.indexer.wake", lambda: None)
    monkeypatch.delattr("agent.documents.files.READERS")
    client.post("/documents/upload/", {"files": SimpleUploadedFile("a.pdf", pdf(["Tea is served at four."]))})
    assert StoredPassage.objects.get().text == "Tea is served at four."


def test_the_worker_has_a_lower_priority():
    assert psutil.Process(saves.run(os.getpid)).nice() != psutil.Process().nice()


def test_a_worker_that_dies_is_reported_and_replaced():
    with pytest.raises(AgentError, match="converts files stopped"):
        saves.run(os._exit, 1)
    assert saves.run(abs, -1) == 1


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_the_worker_ends_with_its_server_however_that_ends(ending):
    program = (
        f"import os, specdemo.recordings.workers as w; print(w.saves.run(abs, -1), flush=True); {ending}"
    )
    # The worker shares the server's output, which therefore ends only when both have gone.
    server = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, timeout=60)
    assert server.stdout.strip() == b"1"
