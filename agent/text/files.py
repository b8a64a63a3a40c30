"""Reads text files, whatever their encoding and line ends."""

import re
from contextlib import suppress
from pathlib import Path

import chardet

from agent.errors import AgentError

# Settings and JSON files must be in one of these, so that a passcode is never guessed at.
UNICODE = ["ascii", "utf_8", "utf_8_sig", "utf_16"]  # UTF-16 needs its byte-order mark
# Notes are often older than UTF-8. Rare encodings are left out, because they cause wrong guesses.
COMMON_ENCODINGS = [
    *(*UNICODE, "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "euc_kr", "euc_jp", "shift_jis"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"),
]


def read_text(path: Path, largest_bytes: int, name: str = "") -> str:
    """Errors start with `name`, or else with the path."""
    name = name or str(path)
    try:
        with path.open("rb") as file:
            data = file.read(largest_bytes + 1)
    except OSError as error:
        raise AgentError("%(name)s: %(cause)s.", name=name, cause=error.strerror) from None
    if len(data) > largest_bytes:
        raise AgentError("%(name)s: it is larger than %(most)s bytes.", name=name, most=f"{largest_bytes:,}")
    return decode_text(data, name)


def decode_text(data: bytes, name: str) -> str:
    if (text := text_in(data, UNICODE)) is None:
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise AgentError(
            "%(name)s: line %(line)s is not UTF-8 text. Save the file as UTF-8.", name=name, line=line
        )
    return text


def text_in(data: bytes, encodings: list[str]) -> str | None:
    """The text, with Unix line ends. None if it is in none of these encodings."""
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=encodings, no_match_encoding="utf_8"
    )["encoding"]
    with suppress(UnicodeDecodeError):
        return re.sub(r"\r\n?", "\n", data.decode(found)) if found else None
    return None
