"""Work that lasts as long as a test wants. A worker process imports it, so it must not import Django."""

from pathlib import Path

from filelock import FileLock

from agent.errors import AgentError


def stuck(folder, *_arguments):
    Path(folder, "started").touch()
    with FileLock(Path(folder, "lock")):
        raise AgentError("It was let go.")
