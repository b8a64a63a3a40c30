"""Reads a file into passages. Every error starts with the file's name."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import BinaryIO

from agent.documents.formats import READERS
from agent.documents.formats.characters import HOLE
from agent.documents.passages import Passage, page_of, split
from agent.errors import AgentError, Phrase

LARGEST_FILE_BYTES = 50_000_000
LONGEST_TITLE = 120
PLACES_NAMED = 5  # in the message about text that could not be read
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def read_document(name: str, file: BinaryIO, on_holes: Callable[[str], None] | None = None) -> list[Passage]:
    """`on_holes` gets a message for the user if some of the text could not be read."""
    suffix = PurePath(name).suffix.lower()
    try:
        if suffix in (".doc", ".ppt"):
            raise AgentError(
                "it is in Office's old format. Save it as %(kind)s.", kind=suffix[1:].upper() + "X"
            )
        if not (reader := READERS.get(suffix)):
            raise AgentError("only text, Markdown, HTML, PDF, DOCX and PPTX files can be read.")
        if len(data := file.read(LARGEST_FILE_BYTES + 1)) > LARGEST_FILE_BYTES:
            raise AgentError(
                "it is larger than %(megabytes)s MB. Split it.", megabytes=LARGEST_FILE_BYTES // 10**6
            )
        if not data:
            raise AgentError("it is empty.")
        sections = list(reader(data))
        passages = [p for title, text in sections for p in split(name, title[:LONGEST_TITLE].strip(), text)]
        if not passages:
            raise AgentError("it has no words.")
    except AgentError as error:
        raise AgentError("%(name)s: %(cause)s", name=name, cause=error) from None
    if on_holes and (titles := [title for title, text in sections if HOLE in title + text]):
        on_holes(_holes_message(name, titles))
    return passages


def _holes_message(name: str, titles: list[str]) -> str:
    places = list(dict.fromkeys(page_of(title) or title for title in titles if title))
    where = "; ".join(places[:PLACES_NAMED]) + "; …" * (len(places) > PLACES_NAMED)
    located = name + f" ({where})" * bool(where)
    return Phrase("%(name)s: some text could not be read, and is left out or marked with �.", name=located)


def read_folder(folder: Path, on_refusal: Callable[[str], None]) -> Iterator[list[Passage]]:
    """Each document's passages, subfolders included. Pictures, hidden and lock files are skipped.

    `on_refusal` is told of each file that could not be read, wholly or in part.
    """
    if not folder.is_dir():
        raise AgentError("There is no folder %(folder)s.", folder=folder)
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        hidden = any(part.startswith((".", "~$")) for part in inside.parts)
        if path.is_file() and not hidden and path.suffix.lower() not in _PICTURES:
            name = os.fsencode(inside.as_posix()).decode(errors="replace")
            try:
                with path.open("rb") as file:
                    passages = read_document(name, file, on_refusal)
            except OSError as error:
                on_refusal(f"{name}: {error.strerror}.")
            except AgentError as error:
                on_refusal(str(error))
            else:
                yield passages
