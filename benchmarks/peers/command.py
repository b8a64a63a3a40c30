"""`bench livekit`: the same scripted turns through LiveKit Agents and through our runner, in real time."""

import asyncio
from argparse import ArgumentParser
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from statistics import fmean, median
from typing import Any

from rich.console import Console
from rich.progress import track

from agent.conversation.settings import CHOICES, LONGEST_WAIT_MS
from agent.errors import AgentError
from benchmarks.peers import own_session
from benchmarks.peers.own_session import STRETCH_MS
from benchmarks.peers.script import ACT, Delays, Performance, Stretch, call_for, reply_to, result_of
from specdemo.management.base import count_up_to

TURNS = {
    "plain": "Is there a menu for 2?",
    "reading": "Is a table free for 2?",
    "acting": "Hold a table for 2.",
}
CORRECTION = "Make that 4."  # after a pause. The first draft is then wrong, and so is its call
PAUSE_SHARE = 0.7  # of the wait
LEAD_IN_MS = 300
SHORTEST_WAIT_MS = 400  # or the pause would be too short for LiveKit's voice detector
PATIENCE_S = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--waits", nargs="+", type=count_up_to(LONGEST_WAIT_MS), default=[1400], metavar="MS")
    parser.add_argument("--turns", nargs="+", choices=TURNS, default=list(TURNS))
    parser.add_argument("--mode", choices=CHOICES["mode"], default="llm-tts", help="of both")
    parser.add_argument("--repeats", type=count_up_to(100), default=3)


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    if min(options["waits"]) < SHORTEST_WAIT_MS:
        raise AgentError(f"--waits must be at least {SHORTEST_WAIT_MS} ms, to leave room for a pause.")
    if not find_spec("livekit"):
        raise AgentError("That needs LiveKit Agents: pip install '.[livekit]'")
    return asyncio.run(_rows(options))


async def _rows(options: dict[str, Any]) -> list[dict[str, Any]]:
    await _play(_user("acting", 0), SHORTEST_WAIT_MS, options["mode"])  # not counted: it warms both up
    cases = [(ms, turn, pause) for ms in options["waits"] for turn in options["turns"] for pause in (0, 1)]
    rows = []
    # Redrawn only between turns, so that it takes no time from them.
    for wait_ms, turn, paused in track(cases, "Speaking", console=Console(stderr=True), auto_refresh=False):
        pause_ms = paused * round(PAUSE_SHARE * wait_ms / 10) * 10
        user = _user(turn, pause_ms)
        plays = [await _play(user, wait_ms, options["mode"]) for _ in range(options["repeats"])]
        theirs, ours = (_figures(shows) for shows in zip(*plays, strict=True))
        rows.append(
            {"turn": turn, "wait_ms": wait_ms, "pause_ms": pause_ms}
            | {"livekit": {"version": version("livekit-agents"), **theirs}, "specdemo": ours}
            | {"gap_ratio": round(ours["gap_ms"] / theirs["gap_ms"], 2)}
        )
    return rows


def _user(turn: str, pause_ms: int) -> list[Stretch]:
    first = Stretch(LEAD_IN_MS, LEAD_IN_MS + STRETCH_MS, TURNS[turn])
    again_ms = first.until_ms + pause_ms
    return [first, Stretch(again_ms, again_ms + STRETCH_MS, CORRECTION)] if pause_ms else [first]


async def _play(user: list[Stretch], wait_ms: int, mode: str) -> tuple[Performance, Performance]:
    """Both hear the turn at the same time, so that whatever else the computer does delays them alike."""
    from benchmarks.peers import livekit_session

    theirs, ours = Performance(user, Delays()), Performance(user, Delays())
    async with (
        livekit_session.running(livekit_session.session_for(theirs, wait_ms, mode), theirs),
        own_session.running(ours, wait_ms, mode),
    ):
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                await theirs.answered.wait()
                await ours.answered.wait()
    check("LiveKit", theirs)
    check("specdemo", ours)
    return theirs, ours


def check(name: str, show: Performance) -> None:
    """A gap counts only if the right reply was heard, and the right act was done, once."""
    words = " ".join(said.text for said in show.user)
    call = call_for(words)
    heard, acts = list(show.first_heard), [done for done in show.tools_run if done.name == ACT]
    if heard != [reply_to(words, result_of(call) if call else None)] or not show.answered.is_set():
        raise AgentError(f"{name} answered {words!r} with {heard}. Is the computer busy?")
    if acts != ([call] if call and call.name == ACT else []):
        raise AgentError(f"{name} answered {words!r} with the acts {acts}.")


def _figures(shows: tuple[Performance, ...]) -> dict[str, Any]:
    """The median gap, and the means for a turn."""
    gaps_ms = [min(show.first_heard.values()) - show.user[-1].until_ms for show in shows]
    return {
        "gap_ms": round(median(gaps_ms)),
        "gap_range_ms": [round(min(gaps_ms)), round(max(gaps_ms))],
        "llm_requests": round(fmean(show.llm_requests for show in shows), 2),
        "tts_requests": round(fmean(len(show.tts_texts) for show in shows), 2),
        "tool_runs": round(fmean(len(show.tools_run) for show in shows), 2),
    }
