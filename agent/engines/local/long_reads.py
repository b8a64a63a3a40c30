"""Tells the scheduler which requests are reading a long input, so that the others go first."""

from collections.abc import AsyncGenerator, Generator
from contextlib import closing
from typing import TypeVar

from agent.engines.protocols import Job, Worker
from agent.models.llm.prefix_cache import PrefixCache

T = TypeVar("T")
LONG_READ = 64  # tokens: more than a spoken turn has


class ReportingWorker:
    """A Worker for one language model, which keeps each job's `unread` up to date."""

    def __init__(self, worker: Worker, prefixes: PrefixCache) -> None:
        self._worker, self._prefixes = worker, prefixes

    def run(self, steps: Generator[T | None], job: Job) -> AsyncGenerator[T]:
        return self._worker.run(self._reporting(steps, job), job)

    def _reporting(self, steps: Generator[T | None], job: Job) -> Generator[T | None]:
        self._prefixes.unread = 0
        with closing(steps):
            try:
                for result in steps:
                    unread = self._prefixes.unread
                    job.unread = unread if job.unread or unread > LONG_READ else 0  # long until it ends
                    yield result
                    self._prefixes.unread = 0  # another request may have had a pass meanwhile
            finally:
                job.unread = 0
