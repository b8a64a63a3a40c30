"""Puts a recording on disk, so that the file is always whole and no earlier one is lost."""

import itertools
from pathlib import Path

SUFFIX = ".specdemo.json"


def create(wanted: Path, content: bytes) -> Path:
    """Returns the path that was free: `call.json`, or else `call-2.json`, and so on."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    suffix = SUFFIX if wanted.name.endswith(SUFFIX) else wanted.suffix
    stem = wanted.name.removesuffix(suffix)
    numbered = (wanted.with_name(f"{stem}-{number}{suffix}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if _take(path, content))


def replace(path: Path, content: bytes) -> None:
    """A reader, or a crash, meets either the old content or the new."""
    part = path.with_name(f".{path.name}.part")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def _take(path: Path, content: bytes) -> bool:
    """An empty file counts as free. The lock keeps two sessions from both finding it so."""
    lock = path.with_name(f".{path.name}.lock")
    try:
        lock.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size):
            return False
        replace(path, content)
        return True
    finally:
        lock.unlink()
