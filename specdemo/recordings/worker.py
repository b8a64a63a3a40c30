"""Converts recordings in another process, at a low priority.

A thread would not do: parsing a large log holds Python's interpreter lock, and so stops every conversation.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache
from importlib import import_module
from typing import ParamSpec, TypeVar

import psutil

from agent.errors import AgentError

P = ParamSpec("P")
T = TypeVar("T")
NICENESS = 10  # not the lowest priority, or a Save would hardly advance while the models keep every core busy
_one_at_a_time = threading.Lock()


def in_worker(convert: Callable[P, T], *args: P.args, **named: P.kwargs) -> T:
    """What `convert` returns or raises. It must be a module's own function, and need no Django."""
    with _one_at_a_time:
        try:
            try:
                future = _pool().submit(convert, *args, **named)
            except BrokenExecutor:  # it died while it was idle
                _pool.cache_clear()
                future = _pool().submit(convert, *args, **named)
            return future.result()
        except BrokenExecutor:
            _pool.cache_clear()
            raise AgentError(
                "The process that converts recordings stopped, perhaps for lack of memory. Try again."
            ) from None


@cache
def _pool() -> ProcessPoolExecutor:
    """Spawned, as it must be on Windows. A fork would also copy locks that other threads hold."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)


def _start() -> None:
    import_module("agent.recordings.stored")  # at a low priority, this alone could take ten seconds
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which lets a Save finish
    threading.Thread(target=_exit_with_the_server, daemon=True).start()


def _exit_with_the_server() -> None:
    """A server that is killed cannot stop its pool."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)
