"""Reads an uploaded document in a worker. The worker imports this module, so it must not import Django."""

import io
from typing import IO

from agent.documents.files import LARGEST_FILE_BYTES, read_document
from agent.documents.passages import Passage
from specdemo.serving.worker import Worker

# Two, so that one long document does not hold up a short one. Their priority is only a little lower than
# the server's, because indexing an earlier document can keep every core busy for minutes.
_reading = Worker(__name__, processes=2, niceness=2)


def read_upload(name: str, file: IO[bytes]) -> tuple[list[Passage], list[str]]:
    """Its passages, and messages about any text that could not be read."""
    return _reading.run(_read, name, file.read(LARGEST_FILE_BYTES + 1))


def _read(name: str, data: bytes) -> tuple[list[Passage], list[str]]:
    holes: list[str] = []
    return read_document(name, io.BytesIO(data), holes.append), holes
