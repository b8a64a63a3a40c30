"""Converts files in another process, at a low priority.

A thread would not do: parsing a large file holds Python's interpreter lock, and so stops every conversation.
"""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import ParamSpec, TypeVar

import psutil

from agent.errors import AgentError

P = ParamSpec("P")
T = TypeVar("T")
NICENESS = 10  # not the lowest priority, or a Save would hardly advance while the models keep every core busy


class Worker:
    """Each kind of work has its own, so that short work never waits behind long work of another kind."""

    def __init__(self, module: str, processes: int = 1, niceness: int = NICENESS) -> None:
        """A process starts when it is first needed, and imports `module` before it lowers its priority."""
        # Spawned, as it must be on Windows. A fork would also copy locks that other threads hold.
        spawn = multiprocessing.get_context("spawn")
        self._new_pool = partial(ProcessPoolExecutor, processes, spawn, _start, (module, niceness))
        self._pool: ProcessPoolExecutor | None = None
        self._submitting = threading.Lock()
        self._free = threading.Semaphore(processes)  # work queued in a pool would die with its process

    def run(self, work: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
        """What `work` returns or raises. It must be a module's own function, and need no Django."""
        try:
            with self._free:
                return self._submit(partial(work, *args, **named)).result()
        except BrokenExecutor:
            raise AgentError(
                "The process that converts files stopped, perhaps for lack of memory. Try again."
            ) from None

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        with self._submitting:
            with suppress(BrokenExecutor):  # one of its processes has died
                if self._pool:
                    return self._pool.submit(work)
            self._pool = self._new_pool()
            atexit.register(self._pool.shutdown)  # left to the garbage collector, it prints a traceback
            return self._pool.submit(work)


def _start(module: str, niceness: int) -> None:
    import_module(module)  # at a low priority, this alone could take ten seconds
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which lets a Save finish
    threading.Thread(target=_exit_with_the_server, daemon=True).start()


def _exit_with_the_server() -> None:
    """A server that is killed cannot stop its pool."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
