"""Embeds the passages that have no vector yet, in the background. It resumes after a restart."""

import asyncio
import threading
from concurrent.futures import Future

from django.db import connection

from agent.engines.protocols import Job, Priority
from agent.errors import Phrase
from agent.tasks import explain, in_own_thread
from specdemo.documents import store
from specdemo.serving.engines import engine_pool
from specdemo.storage.failures import explaining_storage_failures

BATCH = 32


class Indexer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._run: Future[None] | None = None

    def wake(self) -> str | None:
        """Call it for as long as a document is unfinished. Returns why the last run failed, if it did."""
        with self._lock:
            if self._run and not self._run.done():
                return None
            failure = self._run.exception() if self._run else None
            self._run = in_own_thread(_index_all)
        return explain(failure, Phrase("indexing")) if isinstance(failure, Exception) else None


def _index_all() -> None:
    from agent.rag.embedding import embedded

    try:
        with asyncio.Runner() as loop:
            embedder = loop.run(engine_pool.embedder())
            while rows := store.waiting_passages(BATCH):
                texts = [row.passage.with_title for row in rows]
                vectors = loop.run(embedded(embedder, engine_pool.scheduler, texts, Job(Priority.INDEXING)))
                with explaining_storage_failures():
                    store.keep_vectors(rows, [vector.astype("<f2").tobytes() for vector in vectors])
    finally:
        connection.close()


indexer = Indexer()
