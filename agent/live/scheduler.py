"""One thread for all local models, so that the most urgent request has every core."""

import asyncio
import atexit
import contextlib
import threading
import time
from collections.abc import AsyncGenerator, Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent.engines.protocols import Job, Priority

T = TypeVar("T")
_DONE = object()
_REACTION_S = 0.005  # a result often leads to more urgent work, so the thread waits this long for it
_LONG_READ_REST_S = 0.4  # after a pass of a long read, interims go before the next one for this long
_POLL_S = 0.005  # a job's priority can rise at any time, and nothing announces that
_ALONE_S = 1  # a conversation works ahead only if no other has needed the thread for this long
_DRAFTS = (Priority.DRAFT, Priority.DRAFT_VOICE)
_HIDDEN = (*_DRAFTS, Priority.PREDICTION, Priority.AHEAD)


@dataclass(eq=False)
class _Work:
    steps: Generator[Any]
    job: Job
    deliver: Callable[[object], None]
    queued_as: Priority
    cancelled: bool = False
    delay_logged: bool = False
    is_queued: bool = False  # it is hidden work, and other work has the thread
    reacted: threading.Event = field(default_factory=threading.Event)


class Scheduler:
    """A Worker that picks, before every pass, the oldest of the most urgent requests.

    A request that is reading a long input is less urgent than any draft, until it has read it all.
    So is one whose reply has plenty of audio left to play.
    """

    def __init__(self) -> None:
        self._waiting: list[_Work] = []
        self._running: _Work | None = None
        self._long_read_due = 0.0
        self._last_owner = 0  # its id, which keeps no conversation alive
        self._last_served = self._alone_from = 0.0
        self._changed = threading.Condition()
        self._in_a_pass = threading.Lock()
        threading.Thread(target=self._serve, name="models", daemon=True).start()
        # Python kills the thread at exit, and during a pass that would abort the process.
        atexit.register(self._in_a_pass.acquire, timeout=10)

    async def run(self, steps: Generator[T | None], job: Job) -> AsyncGenerator[T]:
        loop = asyncio.get_running_loop()
        results: asyncio.Queue[Any] = asyncio.Queue()

        def deliver(result: object) -> None:
            with contextlib.suppress(RuntimeError):  # the loop may have closed during the pass
                loop.call_soon_threadsafe(results.put_nowait, result)

        work = _Work(steps, job, deliver, job.priority)
        with self._changed:
            self._waiting.append(work)
            running = self._running
            if running and running.job.priority is Priority.AHEAD and job.priority <= Priority.EARLY_FINAL:
                running.job.stop_pass()  # work ahead never delays a transcript
            self._log_queueing()
            self._changed.notify()
        try:
            while (result := await results.get()) is not _DONE:
                if isinstance(result, Exception):
                    raise result
                yield result
                loop.call_soon(work.reacted.set)  # after any task that the caller has just started
        finally:
            work.cancelled = True
            work.reacted.set()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                self._requeue_changed()
                if not (ready := [work for work in self._waiting if self._may_run(work)]):
                    self._changed.wait(_POLL_S)
                    continue
                work = self._running = min(ready, key=self._rank)
                self._note_owner(work.job)
                self._log_queueing()
                self._log_delayed_drafts(work)
            reads_long = work.job.unread
            with self._in_a_pass:
                has_more = self._step(work)
            if reads_long:
                self._long_read_due = time.monotonic() + _LONG_READ_REST_S
            if not has_more:
                with self._changed:
                    self._waiting.remove(work)
                    self._running = None

    def _may_run(self, work: _Work) -> bool:
        """Work ahead would make another talker wait for its pass, and push their prompt out of the cache."""
        if work.job.priority is Priority.AHEAD and not work.cancelled:
            is_last = id(work.job.owner) == self._last_owner
            return time.monotonic() >= (self._alone_from if is_last else self._last_served + _ALONE_S)
        return work.cancelled or work.job.priority is not Priority.HELD

    def _note_owner(self, job: Job) -> None:
        if id(job.owner) != self._last_owner:
            self._last_owner, self._alone_from = id(job.owner), self._last_served + _ALONE_S
        self._last_served = time.monotonic()
        job.crowded = self._last_served < self._alone_from

    def _rank(self, work: _Work) -> tuple[int, ...]:
        """The lowest goes first. Of equally urgent long reads, that is the one with the least left."""
        job = work.job
        if work.cancelled:
            return (-1,)
        if not job.unread:
            return (Priority.DRAFT, job.priority) if job.can_wait() else (job.priority,)
        # Interims never stop while someone speaks, so they cannot always go first.
        behind = Priority.DRAFT if time.monotonic() >= self._long_read_due else Priority.INTERIM
        return (max(job.priority, behind), job.priority, job.unread)

    def _requeue_changed(self) -> None:
        """A kept draft queues behind what was confirmed before it, as an ordinary request would."""
        self._waiting.sort(key=lambda work: work.job.priority != work.queued_as)
        for work in self._waiting:
            work.queued_as = work.job.priority

    def _log_queueing(self) -> None:
        """Logs when hidden work stands still and when it goes on, because that time is no saving."""
        if not (running := self._running):
            return
        for work in self._waiting:
            # A draft's text and voice take turns, as they would with no speculation.
            is_same_draft = work.job.owner is running.job.owner and running.job.priority in _HIDDEN
            is_queued = work.job.priority in _HIDDEN and not is_same_draft
            if is_queued != work.is_queued:
                work.is_queued = is_queued
                _trace(work, "queued" if is_queued else "resumed")

    def _log_delayed_drafts(self, first: _Work) -> None:
        """Logs, once for each request, that a draft waits for another conversation's confirmed work."""
        if first.cancelled or first.job.priority > Priority.CONFIRMED:
            return
        for work in self._waiting:
            if (
                work.job.priority in _DRAFTS
                and work.job.owner is not first.job.owner
                and not work.delay_logged
            ):
                work.delay_logged = True
                _trace(work, "gave_way")

    @staticmethod
    def _step(work: _Work) -> bool:
        """Run one pass, and say whether there are more."""
        try:
            if work.cancelled:
                work.steps.close()
                return False
            result = next(work.steps, _DONE)
        except Exception as error:
            work.deliver(error)
            return False
        if result is not None and not work.cancelled:
            work.reacted.clear()
            work.deliver(result)
            work.reacted.wait(_REACTION_S)
        return result is not _DONE


def _trace(work: _Work, kind: str) -> None:
    with contextlib.suppress(RuntimeError):  # its loop may have closed
        work.job.trace(kind, {})
