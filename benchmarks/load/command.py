"""`bench load`: crowds, dropped connections, outages and fuzzing, on servers of its own."""

import asyncio
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from agent.errors import AgentError
from benchmarks.manifest import bundled_manifest, read_manifest
from specdemo.management.base import count_up_to
from specdemo.management.progress import tracked

PARTS = (
    *("watchers", "hosted", "local", "paste", "recordings", "saves", "phones", "poll"),
    *("drops", "long", "redis", "kill", "sockets", "readers"),
)
CLIPS_A_ROUND = 6


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("manifest", nargs="?", type=Path, default=bundled_manifest())
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--watchers", type=count_up_to(900), default=200)
    parser.add_argument("--talkers", type=count_up_to(500), default=30, help="on hosted stand-ins")
    parser.add_argument("--minutes", type=count_up_to(110), default=30, help="of the long conversation")
    parser.add_argument("--calls", type=count_up_to(100), default=7, help="alone, and beside a heavy visitor")
    parser.add_argument("--phones", type=count_up_to(200), default=80)
    parser.add_argument("--voters", type=count_up_to(200), default=100, help="in the class poll")
    parser.add_argument("--baseline", type=Path, help="another checkout, for the parts that compare")
    parser.add_argument("--seed", type=int, default=0, help="of the fuzzing")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    if sys.platform != "linux":
        raise AgentError("bench load needs Linux, for its memory caps.")
    from benchmarks.load import crowds, fuzzed_readers, fuzzed_sockets, leaks, neighbours, outages, phones
    from benchmarks.load.poll import poll
    from benchmarks.load.saves import saves_beside_uploads

    if (baseline := options["baseline"]) and not (baseline / "specdemo" / "cli.py").is_file():
        raise AgentError(f"--baseline must be a checkout of specdemo, and {baseline} has no specdemo/cli.py.")

    async def compared(part: Callable[[str], Coroutine[Any, Any, dict[str, Any]]]) -> dict[str, Any]:
        figures = await part("")
        if baseline:
            theirs = figures["baseline"] = await part(str(baseline.resolve()))
            if "server_cpu_s" in figures:
                figures["share_of_baseline_cpu"] = round(figures["server_cpu_s"] / theirs["server_cpu_s"], 3)
        return figures

    def beside(neighbour: neighbours.Neighbour) -> Coroutine[Any, Any, dict[str, Any]]:
        return compared(partial(neighbours.beside, neighbour, question, options["calls"]))

    clips, question = read_manifest(options["manifest"]), read_manifest(bundled_manifest())[0]
    parts: dict[str, Callable[[], Coroutine[Any, Any, dict[str, Any]]]] = {
        "watchers": lambda: crowds.watchers(clips[:CLIPS_A_ROUND], options["watchers"], rounds=3),
        "hosted": lambda: crowds.hosted_talkers(question, options["talkers"], seconds=40),
        "local": lambda: crowds.local_talkers(clips, seconds=45),
        "paste": lambda: beside(neighbours.keep_pasting),
        "recordings": lambda: beside(neighbours.moving_recordings()),
        "saves": lambda: compared(saves_beside_uploads),
        "phones": lambda: compared(partial(phones.phones, options["phones"])),
        "poll": lambda: poll(options["voters"]),
        "drops": lambda: leaks.drops(question, 500),
        "long": lambda: leaks.long_conversation(clips, options["minutes"]),
        "redis": lambda: outages.redis_outage(question, options["watchers"]),
        "kill": lambda: outages.kills_in_mid_save(20),
        "sockets": lambda: fuzzed_sockets.fuzz_sockets(question, 300, options["seed"]),
        "readers": lambda: asyncio.to_thread(fuzzed_readers.fuzz_readers, 5000, options["seed"]),
    }
    if "redis" in options["parts"]:
        outages.redis_program()  # fail now if it is missing, not after the long parts
    return [{"part": name, **asyncio.run(parts[name]())} for name in tracked(options["parts"], "Loading")]
