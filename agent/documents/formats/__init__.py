"""A reader for each kind of file. It turns the file's bytes into sections: (title, text)."""

from collections.abc import Callable
from pkgutil import resolve_name

from agent.documents.formats.blocks import Sections, sections
from agent.documents.formats.limits import LARGEST_UNPACKED_BYTES, MOST_CHARACTERS, MOST_PAGES, check_length
from agent.documents.formats.text import decode

__all__ = [
    "LARGEST_UNPACKED_BYTES",
    "MOST_CHARACTERS",
    "MOST_PAGES",
    "READERS",
    "Sections",
    "check_length",
    "decode",
]


def _reader(module: str) -> Callable[[bytes], Sections]:
    """Imports a format's libraries on first use, so that they do not delay the server's start."""
    return lambda data: sections(resolve_name(f"{__name__}.{module}:read")(data))


READERS = {
    ".txt": _reader("text"),
    **dict.fromkeys((".md", ".markdown"), _reader("markdown")),
    **dict.fromkeys((".html", ".htm"), _reader("html")),
    ".pdf": _reader("pdf"),
    ".docx": _reader("docx"),
    ".pptx": _reader("pptx"),
}
