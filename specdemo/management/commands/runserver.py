from typing import Any

from daphne.management.commands.runserver import Command as DaphneCommand

from agent.runtime.catalogue import Selection
from specdemo.engines import shelf
from specdemo.management.progress import TerminalProgress
from specdemo.serving import startup
from specdemo.serving.server import Server


class Command(DaphneCommand):  # type: ignore[misc]
    """Daphne's runserver, with the set-up that `demo` does."""

    server_cls = Server

    def inner_run(self, *args: Any, **options: Any) -> None:
        for line in startup.prepare(self.addr):
            self.stdout.write(line)
        shelf.on_progress = TerminalProgress()
        shelf.status(Selection())
        super().inner_run(*args, **options)
