"""The built-in lessons and those in a teacher's folder. A file is read again whenever it changes."""

import re
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from agent.errors import AgentError, Phrase
from agent.lessons.lesson import Lesson
from agent.lessons.reading import load_lesson

BUILT_IN = Path(__file__).with_name("built_in")
MOST_FILES = 200
_loading = threading.Lock()  # loading runs the lesson, so simultaneous visitors should share one load


@dataclass(frozen=True)
class Listing:
    name: str
    path: Path
    number: int | None = None  # of a built-in lesson
    problem: str | None = None

    def lesson(self, language: str) -> Lesson:
        """An error names the file, but not the folder that it is in."""
        if self.problem:
            raise AgentError("%(name)s: %(cause)s", name=self.path.name, cause=self.problem)
        try:
            status = self.path.stat()
            with _loading:
                return _load(self.path, self.name, status.st_mtime_ns, status.st_size, language)
        except OSError as error:
            raise AgentError("%(name)s: %(cause)s.", name=self.path.name, cause=error.strerror) from None


def listings(own_folder: Path | None = None) -> list[Listing]:
    """In the order of the files' names. A built-in file's number is no part of its lesson's name."""
    found = [
        Listing(re.sub(r"^\d+-", "", path.stem), path, number)
        for number, path in enumerate(_files_in(BUILT_IN), 1)
    ]
    for count, path in enumerate(_files_in(own_folder) if own_folder else []):
        problem = None
        if any(listing.name == path.stem for listing in found):
            problem = Phrase("another lesson has this name. Rename the file.")
        elif count >= MOST_FILES:
            problem = Phrase("the folder has more than %(most)s lessons.", most=MOST_FILES)
        found.append(Listing(path.stem, path, problem=problem))
    return found


def _files_in(folder: Path) -> list[Path]:
    """Names that start with a dot or a tilde are temporary files of editors and file managers."""
    return sorted(path for path in folder.glob("[!.~]*") if path.suffix.lower() == ".json" and path.is_file())


@lru_cache(maxsize=4 * MOST_FILES)
def _load(path: Path, name: str, _changed_ns: int, _size: int, language: str) -> Lesson:
    lesson = load_lesson(path, language)
    return lesson if lesson.title else replace(lesson, title=name)
