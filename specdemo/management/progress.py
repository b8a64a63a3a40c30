import sys
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from agent.models.progress import Progress

T = TypeVar("T")


class TerminalProgress:
    """A line for each model, rewritten as it goes. In a log file, a line for each stage and tenth."""

    def __init__(self) -> None:
        self._last: tuple[str, str, int] | None = None

    def __call__(self, progress: Progress) -> None:
        live = sys.stderr.isatty()
        percent = 100 * progress.done // progress.total if progress.total else 0
        state = (progress.model, progress.stage, percent if live else percent // 10)
        if state == self._last:
            return
        self._last = state
        line = f"{progress.model}: {progress.stage}"
        if progress.total:
            line += f" {progress.done / 1e6:.0f} of {progress.total / 1e6:.0f} MB ({percent}%)"
        end = "\r" if live and progress.stage != "ready" else "\n"
        print(line.ljust(78 if live else 0), end=end, file=sys.stderr, flush=True)


def tracked(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """A bar on a terminal. In a log file, a line for each tenth."""
    if sys.stderr.isatty():
        yield from track(items, doing, total, auto_refresh=False, console=Console(stderr=True))
        return
    total = length_hint(items) if total is None else total
    for done, item in enumerate(items, 1):
        yield item
        if 10 * done // total > 10 * (done - 1) // total:
            print(f"{doing}: {done} of {total}", file=sys.stderr, flush=True)
