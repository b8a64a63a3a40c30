"""Reads and indexes documents for a command, in memory and not in the database."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from agent.documents.files import read_folder
from agent.documents.index import Index
from agent.documents.passages import Passage
from agent.rag.questions import read_passages
from specdemo.management.progress import tracked
from specdemo.serving.engines import engine_pool


def passages_at(path: Path, on_refusal: Callable[[str], None]) -> list[Passage]:
    if not path.is_dir():
        return read_passages(path)
    return [passage for document in read_folder(path, on_refusal) for passage in document]


def indexed(passages: Sequence[Passage]) -> Index:
    embedder = asyncio.run(engine_pool.embedder())
    return Index(passages, [embedder.embed(passage.with_title) for passage in tracked(passages, "Indexing")])
