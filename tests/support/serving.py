"""Real server processes on loopback. Unlike the benchmarks' `serving`, these keep the usual limits."""

import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

from tests.support.server import ROOT, free_port

MANAGE = [sys.executable, str(ROOT / "manage.py")]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url):
    """The status and the body; status 0 while nothing listens."""
    try:
        with _DIRECT.open(url, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


@contextmanager
def serve(
    folder,
    *,
    command=("demo", "--no-browser", "--port"),
    until="/healthz",
    manage=MANAGE,
    port=None,
    **environment,
):
    """Yields the server's address once `until` answers 200. Its output is in folder/server.log."""
    port, log = port or free_port(), folder / "server.log"
    url = f"http://127.0.0.1:{port}"
    environment = {**os.environ, "SPECDEMO_HOME": str(folder), **environment}
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*manage, *command, str(port)], env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 550  # a first start downloads the models
        while get(url + until)[0] != 200:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
            time.sleep(0.2)
        yield url
    finally:
        process.terminate()
        process.wait(30)
