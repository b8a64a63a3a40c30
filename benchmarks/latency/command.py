"""`bench latency`: the gap, through the real socket, in real time."""

import asyncio
import itertools
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress

from agent.conversation.settings import CHOICES, Settings
from agent.errors import AgentError
from benchmarks.caller import ROOM_FOR_ALL
from benchmarks.latency.stock import StockAgent
from benchmarks.latency.variants import Variant, measure, plots_of
from benchmarks.manifest import Clip, bundled_manifest, read_manifest
from specdemo.management.base import count_up_to
from specdemo.serving.personas import persona_named
from tests.support.serving import serving


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", nargs="?", type=Path, default=bundled_manifest())
    parser.add_argument("--modes", nargs="+", choices=CHOICES["mode"], default=CHOICES["mode"])
    parser.add_argument("--persona", default="assistant")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE[,VALUE…]",
        help="several values are compared",
    )
    parser.add_argument(
        "--limit", type=count_up_to(10**6), help="use this many clips, spread over the manifest"
    )
    parser.add_argument("--callers", type=count_up_to(50), default=1, help="at once")
    parser.add_argument("--stock", action="store_true", help="also time the libraries' ordinary calls")
    parser.add_argument("--out", type=Path, default=Path("bench"), help="the folder for the plots")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    persona = persona_named(options["persona"])
    variants = _variants(options["modes"], options["set"], persona.name)
    if options["stock"] and any(tool.parameters for tool in persona.tools):
        raise AgentError(
            "--stock needs a persona that only talks, such as assistant: the baseline has no tools."
        )
    clips = read_manifest(options["manifest"], options["limit"])
    try:
        options["out"].mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AgentError(f"--out {options['out']}: {error.strerror}.") from None
    stock, baseline = StockAgent(persona) if options["stock"] else None, Variant("stock")
    wait_ms = Settings().changed({"wait_ms": variants[0].query.get("wait_ms", Settings.wait_ms)}).wait_ms
    if stock:
        stock.stages_of(clips[0], wait_ms)  # not counted: it warms the engines up
    # Redrawn only between calls, so that it takes no time from them.
    with (
        serving(env=ROOM_FOR_ALL) as server,
        Progress(console=Console(stderr=True), auto_refresh=False) as progress,
    ):
        task = progress.add_task("Calling", total=len(clips) * len(variants))

        def after_call(variant: Variant, clip: Clip) -> None:
            if stock and variant is variants[0]:
                baseline.stages.append(stock.stages_of(clip, wait_ms))
                baseline.gaps_ms.append(sum(baseline.stages[-1].values()))
            progress.update(task, advance=1, refresh=True)

        asyncio.run(measure(server, clips, variants, options["callers"], after_call))
    entries = (entry for variant in variants for call in variant.calls for entry in call.entries)
    for message, count in Counter(entry["message"] for entry in entries if entry["type"] == "error").items():
        print(f"{message} (×{count})", file=sys.stderr)
    variants += [baseline] if stock else []
    for name, svg in plots_of(variants).items():
        (options["out"] / name).write_text(svg, encoding="utf-8")
    return [variant.summary() for variant in variants]


def _variants(modes: list[str], pairs: list[str], persona: str) -> list[Variant]:
    choices = {"mode": modes} | {pair.partition("=")[0]: pair.partition("=")[2].split(",") for pair in pairs}
    variants = []
    for values in itertools.product(*choices.values()):
        query = dict(zip(choices, values, strict=True))
        Settings().changed(query)
        varied = [
            f"{name}={value}" for name, value in query.items() if name != "mode" and len(choices[name]) > 1
        ]
        variants.append(Variant(" ".join([query["mode"], *varied]), {**query, "persona": persona}))
    return variants
