"""Starts server processes on loopback, with their data in a temporary folder."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil

from agent.errors import AgentError

ROOT = Path(__file__).parents[2]
MANAGE = (sys.executable, str(ROOT / "manage.py"))
_FIRST_START_S = 550  # it downloads the models
# A server must not touch the user's database, or stop at the user's limits.
_NOT_INHERITED = (
    *("DATABASE_URL", "REDIS_URL", "SPECDEMO_PUBLIC_URL", "SPECDEMO_HOSTS", "SPECDEMO_PASSCODE"),
    "SPECDEMO_MAX_",
)
_OVERRIDES = {
    "SPECDEMO_ENV_FILE": os.devnull,  # this process has already read the real one
    "SPECDEMO_LOG_LEVEL": "WARNING",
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
        while get(f"{self.origin}/healthz").status_code != 200:
            if time.monotonic() > deadline:
                raise AgentError("The server's engines did not load. Run `doctor` to see why.")
            time.sleep(0.2)


def get(url: str, **headers: str) -> httpx2.Response:
    # Loading the certificates would take longer than the request, which is plain HTTP.
    return httpx2.get(url, headers=headers, follow_redirects=True, trust_env=False, verify=False, timeout=60)


_given_ports: set[int] = set()


def free_port() -> int:
    """Never the same one twice: the system offers a port again until something listens on it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        if (port := int(listener.getsockname()[1])) in _given_ports:
            return free_port()
    _given_ports.add(port)
    return port


def manage_after(code: str = "pass", checkout: str = "") -> list[str]:
    """Like MANAGE, but it runs `code` first. `checkout` is the folder of another version of specdemo."""
    path = f"import sys; sys.path.insert(0, {checkout or str(ROOT)!r})"
    return [sys.executable, "-c", f"{path}; {code}; from specdemo.cli import main; main()"]


@contextmanager
def serving(
    *options: str,
    env: Mapping[str, str | Path] = {},
    manage: Sequence[str | Path] = MANAGE,
    port: int | None = None,
    log: Path | None = None,
) -> Iterator[Server]:
    """Runs `demo` with `options`. Yields as soon as it listens, when the engines may still be loading.

    An empty value in `env` removes that variable.
    """
    port = port or free_port()
    command = [*manage, "demo", "--no-browser", "--port", str(port), *options]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        output = stack.enter_context(log.open("wb")) if log else None
        variables = {**inherited, **_OVERRIDES, "SPECDEMO_HOME": home, **env}
        process = subprocess.Popen(
            command,
            env={name: str(value) for name, value in variables.items() if value},
            stdout=output or subprocess.DEVNULL,
            stderr=output,
        )
        with listening(process, port, f"The server did not start. See {log or 'its message above'}."):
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
