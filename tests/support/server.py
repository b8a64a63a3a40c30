"""Starts server processes on loopback, with their data in a temporary folder."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil

from agent.errors import AgentError

ROOT = Path(__file__).parents[2]
_FIRST_START_S = 550  # it downloads the models
# A benchmark must not touch the real database, or stop at the configured limits.
_NOT_INHERITED = (
    *("DATABASE_URL", "REDIS_URL", "SPECDEMO_PUBLIC_URL", "SPECDEMO_HOSTS", "SPECDEMO_PASSCODE"),
    "SPECDEMO_MAX_",
)
_OVERRIDES = {
    "SPECDEMO_ENV_FILE": os.devnull,  # this process has already read the real one
    "SPECDEMO_LOG_LEVEL": "WARNING",
    "SPECDEMO_MAX_TALKERS": "1000",
    "SPECDEMO_MAX_LOCAL_TALKERS": "1000",
}


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return float(times.user + times.system)

    def wait_for_engines(self) -> None:
        deadline = time.monotonic() + _FIRST_START_S
        while httpx2.get(f"{self.origin}/healthz", trust_env=False, timeout=30).status_code != 200:
            if time.monotonic() > deadline:
                raise AgentError("The server's engines did not load. Run `doctor` to see why.")
            time.sleep(0.2)


_given_ports: set[int] = set()


def free_port() -> int:
    """Never the same one twice: the system offers a port again until something listens on it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        if (port := int(listener.getsockname()[1])) in _given_ports:
            return free_port()
    _given_ports.add(port)
    return port


def specdemo_command(edge_url: str | None = None, checkout: str = "") -> list[str]:
    """Points the real edge-tts client at `edge_url`, in code, because it has no setting for its address."""
    path = f"import sys; sys.path.insert(0, {checkout or str(ROOT)!r})"
    edge = f"import edge_tts; edge_tts.communicate.WSS_URL = {edge_url!r}" if edge_url else "pass"
    return [sys.executable, "-c", f"{path}; {edge}; from specdemo.cli import main; main()"]


@contextmanager
def serving(
    *options: str, edge_url: str | None = None, log: Path | None = None, checkout: str = "", **variables: str
) -> Iterator[Server]:
    """Runs `demo` with `options`. Yields as soon as it listens, when the engines may still be loading.

    `checkout` is the folder of another version of specdemo, to run in place of this one.
    """
    port = free_port()
    command = [*specdemo_command(edge_url, checkout), "demo", "--no-browser", "--port", str(port), *options]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        errors = stack.enter_context(log.open("wb")) if log else None
        environment = {**inherited, **_OVERRIDES, "SPECDEMO_HOME": home, **variables}
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        with listening(process, port, "The benchmark's server did not start. Run `doctor` to see why."):
            yield Server(port, psutil.Process(process.pid))


@contextmanager
def listening(process: "subprocess.Popen[bytes]", port: int, failure: str) -> Iterator[None]:
    """Waits until the process listens, and stops it afterwards."""
    try:
        while not _answers(port):
            if process.poll() is not None:
                raise AgentError(failure)
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        process.wait()


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False
