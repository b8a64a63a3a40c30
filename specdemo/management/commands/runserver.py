import os
from typing import Any

from daphne.management.commands.runserver import Command as DaphneCommand

from agent.errors import AgentError
from agent.runtime.catalogue import Selection
from specdemo.engines import shelf
from specdemo.management.progress import TerminalProgress
from specdemo.serving import startup
from specdemo.serving.server import Server


class Command(DaphneCommand):  # type: ignore[misc]
    """Daphne's runserver, with the set-up that `demo` does."""

    server_cls = Server

    def inner_run(self, *args: Any, **options: Any) -> None:
        try:
            lines = startup.prepare(self.addr)
        except AgentError as error:
            self.stderr.write(str(error))
            os._exit(1)  # as Django does: the reloader runs this in a thread, where SystemExit ends nothing
        for line in lines:
            self.stdout.write(line)
        shelf.on_progress = TerminalProgress()
        shelf.status(Selection())
        super().inner_run(*args, **options)
