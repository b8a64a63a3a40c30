"""Work that can be cancelled by name, and what to tell the user when it fails."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from agent.errors import AgentError, Phrase

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self._named: dict[Hashable, asyncio.Task[None]] = {}
        self._unfinished: set[asyncio.Task[None]] = set()  # cancelled ones too, until they have cleaned up

    def __contains__(self, name: Hashable) -> bool:
        return name in self._named

    def start(self, name: Hashable, work: Coroutine[Any, Any, None]) -> None:
        """Replaces any running work of that name."""
        self.cancel(name)
        task = self._named[name] = asyncio.create_task(work)
        self._unfinished.add(task)
        task.add_done_callback(lambda task: self._forget(name, task))

    def cancel(self, name: Hashable) -> None:
        if task := self._named.pop(name, None):
            task.cancel()

    async def wait(self) -> None:
        await asyncio.gather(*self._unfinished, return_exceptions=True)

    async def close(self) -> None:
        for name in list(self._named):
            self.cancel(name)
        await self.wait()

    def _forget(self, name: Hashable, task: asyncio.Task[None]) -> None:
        self._unfinished.discard(task)
        if self._named.get(name) is task:
            del self._named[name]
        if not task.cancelled() and (error := task.exception()):
            logger.error("A task failed", exc_info=error)


def explain(error: Exception, engine: str) -> str:
    if isinstance(error, AgentError):
        return str(error)
    logger.error("The %s failed", engine, exc_info=error)
    return Phrase(
        "The %(engine)s failed (%(cause)s). Try again; the server's log has the details.",
        engine=engine,
        cause=type(error).__name__,
    )


def in_own_thread(work: Callable[[], T]) -> Future[T]:
    """Not in a thread pool: there, work that hangs would block other work and the process's exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
