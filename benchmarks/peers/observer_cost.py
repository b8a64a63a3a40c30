"""`bench observer`: a framework's gap with and without the observer, and the error of the recorded gap."""

import asyncio
from argparse import ArgumentParser
from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from agent.errors import AgentError
from agent.recordings.file import read_recording
from benchmarks.peers.command import PATIENCE_S, TURNS, check
from benchmarks.peers.script import Delays, Performance, Stretch
from specdemo.management.base import count_up_to

WAIT_MS = 500
USER = [Stretch(0, 300, TURNS["plain"])]


def _pipecat(show: Performance, mode: str, path: Path | None) -> AbstractAsyncContextManager[Any]:
    from loguru import logger
    from specdemo_observer.pipecat import Observer

    from benchmarks.peers.pipecat_session import running, turn_taking

    logger.disable("pipecat")
    return running(show, *turn_taking(show, WAIT_MS, mode), observers=[Observer(path)] if path else [])


def _livekit(show: Performance, mode: str, path: Path | None) -> AbstractAsyncContextManager[Any]:
    from specdemo_observer.livekit import observe

    from benchmarks.peers.livekit_session import running, session_for

    session = session_for(show, WAIT_MS, mode)
    if path:
        observe(session, path)
    return running(session, show)


FRAMEWORKS = {"livekit": _livekit, "pipecat": _pipecat}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--frameworks", nargs="+", choices=FRAMEWORKS, default=list(FRAMEWORKS))
    parser.add_argument("--modes", nargs="+", choices=("off", "llm"), default=["off", "llm"])
    parser.add_argument("--repeats", type=count_up_to(1000), default=10)


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    if not all(map(find_spec, ["specdemo_observer", *options["frameworks"]])):
        raise AgentError("That needs the observer and the frameworks: pip install ./observer '.[peers]'")
    with TemporaryDirectory() as folder:
        return [
            asyncio.run(_row(framework, mode, options["repeats"], Path(folder)))
            for framework in options["frameworks"]
            for mode in options["modes"]
        ]


async def _row(framework: str, mode: str, repeats: int, folder: Path) -> dict[str, Any]:
    """The two take turns. Played together, they would share whatever the observer costs."""
    await _gap_ms(framework, mode, None)  # not counted: it warms up
    plain, observed, errors = [], [], []
    for repeat in range(repeats):
        path = folder / f"{framework}-{mode}-{repeat}.json"
        plain.append(await _gap_ms(framework, mode, None))
        observed.append(await _gap_ms(framework, mode, path))
        ledgers = [entry for entry in read_recording(path.read_bytes()).events if entry["type"] == "ledger"]
        errors.append(abs(ledgers[-1]["turn"]["gap_ms"] - observed[-1]))
    figures = {
        "gap_ms": median(plain),
        "observed_gap_ms": median(observed),
        "growth_ms": median(observed) - median(plain),
        "median_error_ms": median(errors),
        "largest_error_ms": max(errors),
    }
    return {"framework": framework, "mode": mode} | {name: round(ms, 1) for name, ms in figures.items()}


async def _gap_ms(framework: str, mode: str, path: Path | None) -> float:
    show = Performance(USER, Delays())
    async with FRAMEWORKS[framework](show, mode, path), asyncio.timeout(PATIENCE_S):
        await show.answered.wait()
        await asyncio.sleep(0.05)  # so that the framework has told of the sound
    check(framework, show)
    return min(show.first_heard.values()) - USER[-1].until_ms
