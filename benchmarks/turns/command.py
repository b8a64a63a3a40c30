"""`bench turns`: talk-overs against the gap, for each turn detector over a range of waits."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.plots import Point, Series, line_plot
from agent.text.words import LANGUAGES
from benchmarks.manifest import bundled_manifest, read_manifest
from benchmarks.turns.hearing import hear_all
from benchmarks.turns.replaying import Delays, compare
from specdemo.management.base import count_up_to

WAITS_MS = (300, 400, 500, 600, 800, 1000)


def add_arguments(parser: ArgumentParser) -> None:
    ms = count_up_to(10_000)
    parser.add_argument("manifest", nargs="?", type=Path, default=bundled_manifest())
    parser.add_argument(
        "--waits", nargs="+", type=ms, default=WAITS_MS, metavar="MS", help="values of wait_ms"
    )
    parser.add_argument("--max-wait-ms", type=ms, default=Settings.max_wait_ms)
    parser.add_argument("--reply-ms", type=ms, default=Delays.reply_ms, help="from transcript to first audio")
    parser.add_argument("--language", choices=LANGUAGES, default="en")
    parser.add_argument(
        "--limit", type=count_up_to(10**6), help="use this many clips, spread over the manifest"
    )
    parser.add_argument("--out", type=Path, default=Path("bench"), help="the folder for the plot")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    clips = read_manifest(options["manifest"], options["limit"])
    try:
        options["out"].mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AgentError(f"--out {options['out']}: {error.strerror}.") from None
    hearings = asyncio.run(hear_all(clips, options["language"]))
    delays = Delays(reply_ms=options["reply_ms"])
    rows = compare(hearings, sorted(options["waits"]), options["max_wait_ms"], delays)
    (options["out"] / "turns.svg").write_text(plot_of(rows), encoding="utf-8")
    return rows


def plot_of(rows: Sequence[dict[str, Any]]) -> str:
    points: dict[str, list[Point]] = {}
    for row in rows:
        if row["mean_ms"] is not None:
            label = "default" * (row["wait_ms"] == Settings.wait_ms)
            point = Point(row["mean_ms"], 100 * row["talked_over"] / row["turns"], label)
            points.setdefault(row["detector"], []).append(point)
    return line_plot(
        [Series(name, line) for name, line in points.items()],
        title="Talk-overs against the gap, as wait_ms grows",
        x_title="Mean gap, ms",
        y_title="Turns talked over, %",
        x_from_zero=False,
        standalone=True,
    )
