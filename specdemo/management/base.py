"""What the commands share: clear errors, JSON lines, and progress on standard error."""

import json
import os
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from agent.errors import AgentError
from specdemo.management.progress import TerminalProgress
from specdemo.serving.engines import engine_pool


def count_up_to(most: int) -> Callable[[str], int]:
    """An argparse type for whole numbers from 1 to `most`."""

    def count(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise ArgumentTypeError(f"must be a whole number from 1 to {most}, not {text!r}")
        return int(text)

    return count


class AgentCommand(BaseCommand):
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        engine_pool.on_progress = TerminalProgress()
        try:
            return super().execute(*args, **options)
        except AgentError as error:
            raise CommandError(str(error)) from None
        except BrokenPipeError:  # as after `| head`. Python would raise it again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(141) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None


class FileCommand(AgentCommand):
    """Gives one result for each file. A bad file is named, and the others are still done."""

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path)
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    def each(
        self,
        files: Iterable[Path],
        work: Callable[[Path], dict[str, Any]],
        show: Callable[[dict[str, Any]], None],
        as_json: bool,
    ) -> None:
        failed = False
        for file in files:
            try:
                result = work(file)
            except AgentError as error:
                self.stderr.write(str(error))
                failed = True
                continue
            if as_json:
                self.stdout.write(json.dumps(result))
            else:
                show(result)
            self.stdout.flush()
        if failed:
            raise SystemExit(1)
