"""Text files as people save them."""

import codecs
from pathlib import Path

from agent.errors import AgentError


def read_text(path: Path, largest_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(largest_bytes + 1)
    except OSError as error:
        raise AgentError(f"{path}: {error.strerror}.") from None
    if len(data) > largest_bytes:
        raise AgentError(f"{path}: it is larger than {largest_bytes:,} bytes.")
    return decode_text(data, str(path))


def decode_text(data: bytes, name: str) -> str:
    """UTF-8, or UTF-16 with its byte-order mark. Other encodings cannot be told apart safely."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise AgentError(f"{name}: line {line} is not UTF-8 text. Save the file as UTF-8.") from None
