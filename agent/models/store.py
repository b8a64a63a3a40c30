"""Where models live on disk. Each is downloaded once and converted once, and then works offline.

Its files are compared with their checksums at each load, and made again if they differ. A model with
a damaged part often loads without an error, and then gives nonsense.

A *source* is a hub name or a folder. *Patterns* are globs over its files, and each must match at least one.
"a|b" takes the files that match either, so it is also the way to ask for a file that may be absent.
"""

import errno
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from filelock import FileLock

from agent.environment import environment
from agent.errors import AgentError
from agent.models import hub
from agent.models.progress import OnProgress, Progress, ignore_progress

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_CHECKSUMS = ".checksums.json"


def cache_folder() -> Path:
    return environment().cache


def fetch(source: str, patterns: Sequence[str], on_progress: OnProgress = ignore_progress) -> Path:
    """A folder that holds the files of `source` that match `patterns`."""
    if folder := _own_folder(source):
        _select(source, _files_in(folder), patterns)
        return folder
    folder = _download_folder(source)
    marker = _completion_marker(source, patterns)
    if (files := _read_json(marker)) and not _damaged(folder, files):
        return folder

    def choose(listing: list[str]) -> list[str]:
        """Called once the hub has answered, so a file is removed only when it can be replaced."""
        files = _select(source, listing, patterns)
        for file in _damaged(folder, files):
            (folder / file).unlink(missing_ok=True)
        return files

    with _writing(folder, source):
        if not (files := _read_json(marker)) or _damaged(folder, files):
            files = hub.download(source, choose, folder, on_progress)
            _record_checksums(folder, files)
            marker.write_text(json.dumps(files), encoding="utf-8")
    return folder


def is_fetched(source: str, patterns: Sequence[str]) -> bool:
    """Whether `fetch` would succeed without the network, unless a file is damaged. It reads none."""
    try:
        if folder := _own_folder(source):
            files = _select(source, _files_in(folder), patterns)
        else:
            folder, files = _download_folder(source), _read_json(_completion_marker(source, patterns))
    except (AgentError, OSError):
        return False
    return bool(files) and all((folder / file).is_file() for file in files)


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
    if _is_whole(target):
        return target
    with _writing(target.parent, source):
        if not _is_whole(target):  # another process may have converted it while we waited
            downloaded = fetch(source, patterns, on_progress)
            on_progress(Progress(source, "converting"))
            for unusable in target.parent.iterdir():
                shutil.rmtree(unusable, ignore_errors=True)
            unfinished = target.with_name("unfinished")
            unfinished.mkdir()
            try:
                convert(downloaded, unfinished)
                _record_checksums(unfinished, _files_in(unfinished))
                unfinished.rename(target)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return target


def _is_whole(conversion: Path) -> bool:
    checksums = _read_json(conversion / _CHECKSUMS)
    return checksums is not None and not _damaged(conversion, checksums)


def _damaged(folder: Path, files: Iterable[str]) -> list[str]:
    """Missing ones too. A file that has no checksum of ours is compared with the hub's."""
    checksums = _read_json(folder / _CHECKSUMS) or {}

    def is_sound(file: str) -> bool:
        try:
            if file in checksums:
                return bool(_checksum(folder / file) == checksums[file])
            return hub.is_as_published(folder, file)
        except OSError:
            return False

    return [file for file in files if not is_sound(file)]


def _record_checksums(folder: Path, files: Iterable[str]) -> None:
    checksums = (_read_json(folder / _CHECKSUMS) or {}) | {file: _checksum(folder / file) for file in files}
    (folder / _CHECKSUMS).write_text(json.dumps(checksums), encoding="utf-8")


def _checksum(file: Path) -> int:
    """A CRC finds accidental damage as well as a cryptographic hash does, in less time."""
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _read_json(file: Path) -> Any:
    """None if it is missing or damaged."""
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return None


def _own_folder(source: str) -> Path | None:
    """The user's folder that `source` names, or None for a hub name."""
    folder = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if source and folder.is_dir():
        return folder.resolve()
    if _HUB_NAME.fullmatch(source):
        return None
    raise AgentError(
        "There is no folder %(source)s: give a model's folder, or a hub name like owner/model.",
        source=repr(source),
    )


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
            raise AgentError(
                "%(source)s has no %(file)s: add the file, or choose another model.",
                source=source,
                file=" / ".join(globs),
            )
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
            raise AgentError(
                "The disk is full, so %(source)s does not fit in %(folder)s: "
                "free some space, or set SPECDEMO_CACHE to another folder.",
                source=source,
                folder=cache_folder(),
            ) from error
        raise AgentError(
            "Could not store %(source)s in %(folder)s (%(cause)s): "
            "fix that, or set SPECDEMO_CACHE to another folder.",
            source=source,
            folder=cache_folder(),
            cause=error.strerror or error,
        ) from error
