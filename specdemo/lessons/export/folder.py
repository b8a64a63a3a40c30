"""Writes a site into a folder that may also hold other people's files, such as a course's or a repository's.

A list in the folder names the files of the last export. Only those are ever replaced or deleted.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from agent.errors import AgentError

FILE_LIST = ".exported-lessons"


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Raises if writing these files would replace something that no export wrote."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        ours = _listed(folder)
        for name in names:
            path = folder / name
            in_the_way = [path] if path.is_dir() or (_exists(path) and name not in ours) else []
            parents = (folder / parent for parent in Path(name).parents)
            in_the_way += [parent for parent in parents if _exists(parent) and not parent.is_dir()]
            if in_the_way:
                raise AgentError(
                    f"{in_the_way[0]} is not from an earlier export, and would be replaced. "
                    "Move it, or choose another folder."
                )


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    check_folder(folder, files)
    with _explained(folder):
        earlier = _listed(folder)
        _write_list(folder, earlier | files.keys())  # first, so that an interrupted export can be run again
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).unlink(missing_ok=True)  # or the target of a link would be changed
            (folder / name).write_bytes(content)
        for name in earlier - files.keys():
            _delete(folder, name)
        _write_list(folder, files)
        if not _exists(marker := folder / ".nojekyll"):  # GitHub Pages then serves the files as they are
            marker.touch()


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _listed(folder: Path) -> set[str]:
    path = folder / FILE_LIST
    return set(path.read_text(encoding="utf-8", errors="replace").splitlines()) if path.exists() else set()


def _write_list(folder: Path, names: Iterable[str]) -> None:
    (folder / FILE_LIST).write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")


def _delete(folder: Path, name: str) -> None:
    """Also deletes the folders that it leaves empty."""
    path = folder / name
    if path.is_file() and path.resolve().is_relative_to(folder.resolve()):
        path.unlink()
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise AgentError(f"{error.filename or folder} cannot be written: {cause}.") from None
