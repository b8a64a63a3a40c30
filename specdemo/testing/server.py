"""A server of the benchmark's own, on loopback and with scratch data."""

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

import psutil

from agent.errors import AgentError

# A benchmark never touches the real database, and measures past the limits that it is there to set.
_OF_A_DEPLOYMENT = (
    *("DATABASE_URL", "REDIS_URL", "SPECDEMO_PUBLIC_URL", "SPECDEMO_HOSTS", "SPECDEMO_PASSCODE"),
    "SPECDEMO_MAX_",
)
_OWN = {
    "SPECDEMO_ENV_FILE": os.devnull,  # this process has read it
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


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def specdemo_command(edge_url: str | None = None, checkout: str = "") -> list[str]:
    """With `edge_url`, the real edge-tts client is pointed there. It has no setting for that."""
    path = f"import sys; sys.path.insert(0, {checkout or str(Path(__file__).parents[2])!r})"
    edge = f"import edge_tts; edge_tts.communicate.WSS_URL = {edge_url!r}" if edge_url else "pass"
    return [sys.executable, "-c", f"{path}; {edge}; from specdemo.cli import main; main()"]


@contextmanager
def serving(
    *options: str, edge_url: str | None = None, log: Path | None = None, checkout: str = "", **variables: str
) -> Iterator[Server]:
    """`options` are those of `demo`. A first call waits for the engines, and is told if they fail.

    `checkout` is the folder of another version of specdemo, to run in place of this one.
    """
    port = free_port()
    command = [*specdemo_command(edge_url, checkout), "demo", "--no-browser", "--port", str(port), *options]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OF_A_DEPLOYMENT)}
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        errors = stack.enter_context(log.open("wb")) if log else None
        environment = {**inherited, **_OWN, "SPECDEMO_HOME": home, **variables}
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
