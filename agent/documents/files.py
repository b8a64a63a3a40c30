"""Reads a file into passages. Every error starts with the file's name."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO

from agent.documents.formats import READERS, check_length
from agent.documents.passages import Passage, split
from agent.errors import AgentError

LARGEST_FILE_BYTES = 50_000_000
LONGEST_TITLE = 100
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def read_document(name: str, file: BinaryIO) -> list[Passage]:
    try:
        if not (reader := READERS.get(PurePath(name).suffix.lower())):
            raise AgentError("only text, Markdown, PDF and DOCX files can be read.")
        if len(data := file.read(LARGEST_FILE_BYTES + 1)) > LARGEST_FILE_BYTES:
            raise AgentError(f"it is larger than {LARGEST_FILE_BYTES // 10**6} MB. Split it.")
        if not data:
            raise AgentError("it is empty.")
        sections = list(reader(data))
        check_length(sum(len(text) for _, text in sections))
        passages = [p for title, text in sections for p in split(name, title[:LONGEST_TITLE].strip(), text)]
        if not passages:
            raise AgentError("it has no words.")
    except AgentError as error:
        raise AgentError(f"{name}: {error}") from None
    return passages


def read_folder(folder: Path, on_refusal: Callable[[str], None]) -> Iterator[list[Passage]]:
    """Each document's passages, subfolders included. Pictures, hidden and lock files are skipped."""
    if not folder.is_dir():
        raise AgentError(f"There is no folder {folder}.")
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        hidden = any(part.startswith((".", "~$")) for part in inside.parts)
        if path.is_file() and not hidden and path.suffix.lower() not in _PICTURES:
            name = os.fsencode(inside.as_posix()).decode(errors="replace")
            try:
                with path.open("rb") as file:
                    passages = read_document(name, file)
            except OSError as error:
                on_refusal(f"{name}: {error.strerror}.")
            except AgentError as error:
                on_refusal(str(error))
            else:
                yield passages
