from typing import Any

from daphne.management.commands.runserver import Command as DaphneCommand
from django.core.management import call_command

from agent.runtime.catalogue import Selection
from specdemo.engines import shelf
from specdemo.management.progress import TerminalProgress


class Command(DaphneCommand):  # type: ignore[misc]
    """Daphne's runserver, with the set-up that `demo` does."""

    def inner_run(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        shelf.on_progress = TerminalProgress()
        shelf.status(Selection())
        super().inner_run(*args, **options)
