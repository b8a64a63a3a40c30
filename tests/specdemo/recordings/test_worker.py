import os
import subprocess
import sys

import psutil
import pytest

from agent.errors import AgentError
from agent.recordings import stored
from specdemo.recordings.worker import in_worker
from tests.recordings import VERSION_1
from tests.serving import ROOT


def test_no_log_is_parsed_in_the_servers_own_process(client, db, monkeypatch):
    for name in ("read_recording", "from_json", "json"):
        monkeypatch.delattr(stored, name)  # the worker has its own copy of the module
    with VERSION_1.open("rb") as file:
        url = client.post("/recordings/import/", {"file": file}).json()["url"]
    assert client.get(f"{url}export/").json()["events"] == client.get(f"{url}events.json").json()
    assert "tallest mountain" in client.get(f"{url}turns.csv").text


def test_the_worker_has_a_lower_priority():
    assert psutil.Process(in_worker(os.getpid)).nice() != psutil.Process().nice()


def test_a_worker_that_dies_is_reported_and_replaced():
    with pytest.raises(AgentError, match="converts recordings stopped"):
        in_worker(os._exit, 1)
    assert in_worker(abs, -1) == 1


@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_the_worker_ends_with_its_server_however_that_ends(ending):
    program = f"import os, specdemo.recordings.worker as w; print(w.in_worker(abs, -1), flush=True); {ending}"
    # The worker shares the server's output, which therefore ends only when both have gone.
    server = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, timeout=60)
    assert server.stdout.strip() == b"1"
