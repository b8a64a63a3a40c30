"""Where models live on disk. Each is downloaded once and converted once, and then works offline.

A *source* is a hub name or a folder. *Patterns* are globs over its files, and each must match at least one.
"a|b" takes the files that match either, so it is also the way to ask for a file that may be absent.
"""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from agent.errors import AgentError
from agent.models import hub
from agent.models.progress import OnProgress, Progress, ignore_progress

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def cache_folder() -> Path:
    return Path(os.environ.get("SPECDEMO_CACHE") or user_cache_path("specdemo", appauthor=False)).expanduser()


def fetch(source: str, patterns: Sequence[str], on_progress: OnProgress = ignore_progress) -> Path:
    """A folder that holds the files of `source` that match `patterns`."""
    if folder := _own_folder(source):
        _select(source, _files_in(folder), patterns)
        return folder
    folder = _download_folder(source)
    if not is_fetched(source, patterns):
        with _writing(folder, source):
            if not is_fetched(source, patterns):
                files = hub.download(
                    source, lambda listing: _select(source, listing, patterns), folder, on_progress
                )
                _completion_marker(source, patterns).write_text(json.dumps(files), encoding="utf-8")
    return folder


def is_fetched(source: str, patterns: Sequence[str]) -> bool:
    """Whether `fetch` would succeed without the network."""
    try:
        if folder := _own_folder(source):
            files = _select(source, _files_in(folder), patterns)
        else:
            folder = _download_folder(source)
            files = json.loads(_completion_marker(source, patterns).read_text(encoding="utf-8"))
    except (AgentError, OSError, ValueError):
        return False
    return all((folder / file).is_file() for file in files)


def converted(
    source: str,
    recipe: str,
    patterns: Sequence[str],
    convert: Callable[[Path, Path], None],
    on_progress: OnProgress = ignore_progress,
) -> Path:
    """The folder that `convert(downloaded, empty_folder)` fills. It exists only once it is complete.

    `recipe` names the conversion and its version: change it whenever `convert` writes something new.
    """
    own = _own_folder(source)
    name = f"{_slug(own.name if own else source)}-{_digest(str(own or source))}"
    target = (
        cache_folder() / "converted" / name / _slug(recipe) / (_fingerprint(own, patterns) if own else "hub")
    )
    if target.is_dir():
        return target
    with _writing(target.parent, source):
        if not target.is_dir():  # another process may have converted it while we waited
            downloaded = fetch(source, patterns, on_progress)
            on_progress(Progress(source, "converting"))
            for outdated_or_interrupted in target.parent.iterdir():
                shutil.rmtree(outdated_or_interrupted, ignore_errors=True)
            unfinished = target.with_name("unfinished")
            unfinished.mkdir()
            try:
                convert(downloaded, unfinished)
                unfinished.rename(target)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return target


def _own_folder(source: str) -> Path | None:
    """The user's folder that `source` names, or None for a hub name."""
    folder = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if source and folder.is_dir():
        return folder.resolve()
    if _HUB_NAME.fullmatch(source):
        return None
    raise AgentError(f"There is no folder {source!r}: give a model's folder, or a hub name like owner/model.")


def _download_folder(name: str) -> Path:
    return cache_folder() / "downloads" / _slug(name)


def _completion_marker(name: str, patterns: Sequence[str]) -> Path:
    """A file that marks a download as complete. The patterns cannot: some of the shards match them too."""
    return _download_folder(name) / f".fetched-{_digest(sorted(patterns))}"


def _files_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def _select(source: str, files: list[str], patterns: Sequence[str]) -> list[str]:
    selected: set[str] = set()
    for pattern in patterns:
        globs = pattern.split("|")
        matches = {file for file in files for glob in globs if _matches(file, glob)}
        if not matches:
            raise AgentError(f"{source} has no {' or '.join(globs)}: add the file, or choose another model.")
        selected |= matches
    return sorted(selected)


def _matches(file: str, glob: str) -> bool:
    """As in a shell, * stays in its folder: repositories keep other builds of a model in subfolders."""
    return file.count("/") == glob.count("/") and fnmatchcase(file, glob)


def _fingerprint(folder: Path, patterns: Sequence[str]) -> str:
    stats = {file: (folder / file).stat() for file in _select(str(folder), _files_in(folder), patterns)}
    return _digest([(file, stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]", "--", name)


@contextmanager
def _writing(folder: Path, source: str) -> Iterator[None]:
    """Locks `folder` against other processes, and turns a disk error into an AgentError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(folder.name + ".lock")):
            yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            cause = f"The disk is full, so {source} does not fit in {cache_folder()}: free some space"
        else:
            cause = f"Could not store {source} in {cache_folder()} ({error.strerror or error}): fix that"
        raise AgentError(f"{cause}, or set SPECDEMO_CACHE to another folder.") from error
