from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.conversation.settings import CHOICES
from agent.lessons.mechanisms.scenario import load_scenario
from agent.lessons.mechanisms.simulator import simulate
from specdemo.management.base import FileCommand
from specdemo.management.timeline import draw


class Command(FileCommand):
    help = "Run scenario files in virtual time, with scripted engines. Needs no model."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--mode", choices=CHOICES["mode"], help="instead of the scenario's own")

    def handle(self, *args: Any, **options: Any) -> None:
        def work(file: Path) -> dict[str, Any]:
            return simulate(load_scenario(file), options["mode"])

        self.each(options["files"], work, draw, options["json"])
