"""The folder that holds what a user stores."""

import secrets
from pathlib import Path

from filelock import FileLock

from agent.environment import environment


def data_folder() -> Path:
    folder = environment().home
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(
            f"Cannot use {folder}: {error.strerror}. Set SPECDEMO_HOME to a folder of yours."
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    try:
        with FileLock(folder / "secret-key.lock"):
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50), encoding="ascii")
            return path.read_text(encoding="ascii")
    except OSError as error:
        raise SystemExit(
            f"Cannot write {error.filename or path}: {error.strerror}. "
            "Set SPECDEMO_HOME to a folder that you can write to, on a disk with free space."
        ) from None
