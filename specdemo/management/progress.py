import sys

from agent.models.progress import Progress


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
