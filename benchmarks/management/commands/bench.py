import json
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console
from rich.table import Table
from rich.text import Text

from benchmarks.asr import command as asr_command
from benchmarks.calls import command as calls_command
from benchmarks.latency import command as latency_command
from benchmarks.load import command as load_command
from benchmarks.lookahead import command as lookahead_command
from benchmarks.peers import command as peers_command
from benchmarks.peers import observer_cost
from benchmarks.rag import command as rag_command
from benchmarks.turns import command as turns_command
from specdemo.management.base import AgentCommand

BENCHMARKS = {
    "latency": latency_command,
    "livekit": peers_command,
    "observer": observer_cost,
    "turns": turns_command,
    "review": calls_command,
    "lookahead": lookahead_command,
    "rag": rag_command,
    "asr": asr_command,
    "load": load_command,
}


class Command(AgentCommand):
    help = "Measure the gap, one of the techniques, or the server under load. Run nothing else meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        benchmarks = parser.add_subparsers(dest="benchmark", required=True)
        for name, module in BENCHMARKS.items():
            own = benchmarks.add_parser(name, help=module.__doc__)
            own.add_argument("--json", action="store_true", help="print one JSON object a line")
            module.add_arguments(own)

    def handle(self, *args: Any, **options: Any) -> None:
        rows = BENCHMARKS[options["benchmark"]].run(options)
        if options["json"]:
            self.stdout.write("\n".join(map(json.dumps, rows)))
        else:
            apart = options["benchmark"] == "load"  # its parts share no figures, so each gets a table
            for alike in [[row] for row in rows] if apart else [rows]:
                Console().print(_table([_flat(row) for row in alike]))


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat |= {f"{name}: {part}": figure for part, figure in value.items()}
        else:
            flat[name] = value
    return flat


def _table(rows: list[dict[str, Any]]) -> Table:
    """Turned on its side if it would have more columns than rows."""
    names = list({name: None for row in rows for name in row})
    lines = [[name.replace("_", " ") for name in names]]
    lines += [["–" if row.get(name) is None else str(row[name]) for name in names] for row in rows]
    head, *body = lines if len(names) <= len(rows) else zip(*lines, strict=True)
    table = Table(*head)
    for line in body:
        table.add_row(*map(Text, line))
    return table
