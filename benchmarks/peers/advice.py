"""Checks `advise` in the real frameworks: python -m benchmarks.peers.advice CASE --out FOLDER

It observes scripted calls, gives the runs to `advise`, and pastes the settings that it prints into the
framework. Other calls are then played with them, and timed at the scripted speaker. It needs an idle machine.
"""

import argparse
import asyncio
import json
import re
import subprocess
import textwrap
from collections.abc import Callable, Coroutine
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from benchmarks.peers.script import FRAME_MS, Delays, Performance, Stretch
from tests.support.serving import MANAGE

TURNS = 6  # in a call
PAUSE_SHARE, TOOL_SHARE = 0.4, 0.2  # of the turns
LEAD_IN_MS = 3000  # so that every call has been set up before any speech
ANSWER_MS = 4500  # the silence after each turn
PRICES = ("--input-price=0.4", "--output-price=1.6", "--tts-price=15")


class Call(Performance):
    """Its pauses and delays are drawn for each turn."""

    def __init__(self, seed: int) -> None:
        random, user, ms = Random(seed), [], LEAD_IN_MS + seed % 10 * 300
        self.turns: list[tuple[int, int, Delays]] = []
        self._sounds_ms: dict[bytes, float] = {}
        for _ in range(TURNS):
            start_ms = ms
            texts = ["Is a table free for 2?" if random.random() < TOOL_SHARE else "Is there a menu for 2?"]
            for text in texts + ["Make that 4."] * (random.random() < PAUSE_SHARE):
                user.append(Stretch(ms, ms + 800, text))
                ms += 800 + random.randrange(300, 1200, FRAME_MS)
            final_ms, token_ms, tts_ms = (round(m * random.lognormvariate(0, 0.3)) for m in (250, 450, 200))
            self.turns.append((start_ms, user[-1].until_ms, Delays(final_ms, token_ms, tts_ms=tts_ms)))
            ms = user[-1].until_ms + ANSWER_MS
        super().__init__(user, Delays())

    def hear(self, pcm: bytes) -> None:
        if any(pcm[:2]):
            self._sounds_ms.setdefault(pcm[:2], self.now_ms())

    async def play(self) -> None:
        await asyncio.sleep(1)  # the clock starts again with the microphone's first frame
        for _, end_ms, delays in self.turns:
            self.delays = delays
            await self.until(end_ms + ANSWER_MS - 100)

    def gaps_ms(self) -> list[float]:
        """Negative for a turn that was talked over."""
        sounds_ms = self._sounds_ms.values()
        return [
            min(heard) - end_ms
            for start_ms, end_ms, _ in self.turns
            if (heard := [ms for ms in sounds_ms if start_ms < ms < end_ms + ANSWER_MS])
        ]


async def livekit(call: Call, path: Path, code: str | None, *, wait_ms: int, mode: str) -> None:
    from specdemo_observer.livekit import observe

    from benchmarks.peers.livekit_session import running, session_for

    advised = eval(code, {"AgentSession": dict}) if code else {}
    session = session_for(call, wait_ms, mode, **advised)
    observe(session, path)
    async with running(session, call):
        await call.play()


async def pipecat(call: Call, path: Path, code: str | None, *, mode: str, finalized: bool = True) -> None:
    from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregatorParams
    from specdemo_observer.pipecat import Observer

    from benchmarks.peers import pipecat_session as driver
    from benchmarks.peers.pipecat_engines import Detector, Recogniser

    recogniser, turns = driver.turn_taking(call, 800, mode)
    if code or not finalized:
        recogniser = Recogniser(call, finalized=finalized)
    if code:
        parameters = partial(LLMUserAggregatorParams, vad_analyzer=Detector())
        turns = eval(code, vars(driver) | {"LLMUserAggregatorParams": parameters})
    async with driver.running(call, recogniser, turns, observers=[Observer(path)]):
        await call.play()


Player = Callable[[Call, Path, str | None], Coroutine[Any, Any, None]]
CASES: dict[str, Player] = {
    "livekit-off": partial(livekit, wait_ms=1000, mode="off"),
    "livekit-llm": partial(livekit, wait_ms=1200, mode="llm"),
    "pipecat-off": partial(pipecat, mode="off"),
    "pipecat-unfinalized": partial(pipecat, mode="off", finalized=False),
    "pipecat-eager": partial(pipecat, mode="llm"),
}


def place(player: Player, folder: Path, code: str | None, seed: int) -> list[float]:
    call = Call(seed)
    asyncio.run(player(call, folder / f"call-{seed}.specdemo.json", code))
    return call.gaps_ms()


def played(player: Player, seeds: range, folder: Path, code: str | None, at_once: int) -> dict[str, Any]:
    """Each call has a process, since Pipecat falls behind with several in one."""
    with ProcessPoolExecutor(at_once) as pool:
        gaps_ms = [ms for call in pool.map(partial(place, player, folder, code), seeds) for ms in call]
    if missing := TURNS * len(seeds) - len(gaps_ms):
        raise SystemExit(f"{missing} turns got no answer. Is the computer busy? Try a lower --at-once.")
    return {
        "measured_ms": round(median(ms for ms in gaps_ms if ms >= 0)),
        "talk_overs": sum(ms < 0 for ms in gaps_ms),
    }


def compared(row: dict[str, Any], measured: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: row[name] for name in ("mode", "wait_ms", "max_drafts", "turns")},
        "predicted_ms": row["gap_ms"],
        "predicted_talk_overs": row["talk_overs"],
        **measured,
        "error": f"{row['gap_ms'] / measured['measured_ms'] - 1:+.1%}",
    }


def check(player: Player, out: Path, calls: int, at_once: int, seed: int) -> None:
    out.mkdir(parents=True)
    before = played(player, range(seed, seed + calls), out / "today", None, at_once)
    command = [*MANAGE, "advise", str(out / "today"), "--json", f"--plots={out}", *PRICES]
    advice = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    rows = [json.loads(line) for line in advice.stdout.splitlines()]
    print(json.dumps({"settings": "today", **compared(next(r for r in rows if r["present"]), before)}))
    # It prints no settings if it advises keeping the present ones.
    printed = re.search(r"^In .*:\n((?:  .*\n)+)", advice.stderr, re.M)
    code = textwrap.dedent(printed[1]) if printed else None
    after = played(player, range(seed + calls, seed + 2 * calls), out / "advised", code, at_once)
    print(json.dumps({"settings": "advised", **compared(next(r for r in rows if r["recommended"]), after)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new one")
    parser.add_argument("--calls", type=int, default=10, help="before the advice, and again after it")
    parser.add_argument("--at-once", type=int, default=10, help="calls (default: 10)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    check(CASES[options.case], options.out, options.calls, options.at_once, options.seed)


if __name__ == "__main__":
    main()
