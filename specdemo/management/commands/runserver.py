import os
from typing import Any

from daphne.management.commands.runserver import Command as DaphneCommand

from agent.engines.selection import Selection
from agent.errors import AgentError
from specdemo.management.progress import TerminalProgress
from specdemo.serving import startup
from specdemo.serving.engines import engine_pool
from specdemo.serving.server import BoundedServer


class Command(DaphneCommand):  # type: ignore[misc]
    help = "Serve the demo while you develop: like `demo`, but it restarts when the code changes."
    server_cls = BoundedServer

    def inner_run(self, *args: Any, **options: Any) -> None:
        try:
            lines = startup.prepare(self.addr)
        except AgentError as error:
            self.stderr.write(str(error))
            os._exit(1)  # as Django does: the reloader runs this in a thread, where SystemExit ends nothing
        for line in lines:
            self.stdout.write(line)
        engine_pool.on_progress = TerminalProgress()
        engine_pool.status(Selection())
        super().inner_run(*args, **options)
