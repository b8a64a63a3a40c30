"""A server of the benchmark's own, on loopback and with scratch data."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from agent.errors import AgentError


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return float(times.user + times.system)


@contextmanager
def serving() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-c", "from specdemo.cli import main; main()", "demo", "--no-browser"]
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "SPECDEMO_HOME": home}
        process = subprocess.Popen(
            [*command, "--port", str(port)], env=environment, stdout=subprocess.DEVNULL
        )
        try:
            _wait_until_listening(process, port)
            yield Server(port, psutil.Process(process.pid))
        finally:
            process.terminate()
            process.wait()


def _wait_until_listening(process: "subprocess.Popen[bytes]", port: int) -> None:
    """A first call then waits for the engines, and is told if they fail."""
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.2)
    raise AgentError("The benchmark's server did not start. Run `doctor` to see why.")
