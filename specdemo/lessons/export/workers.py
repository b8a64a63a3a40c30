"""Shares an export's thousands of simulations among the processor's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import django

Job = TypeVar("Job")
Result = TypeVar("Result")
JOBS_PER_WORKER = 6  # at least, because a worker takes seconds to start


def map_in_workers(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    workers = min(os.cpu_count() or 1, len(jobs) // JOBS_PER_WORKER)
    if workers < 2:
        yield from map(work, jobs)
        return
    with multiprocessing.get_context("spawn").Pool(workers, _start_worker) as pool:
        yield from pool.imap(work, jobs)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the main process stops the workers
    django.setup()
