"""Checks `advise` against live calls: python -m benchmarks.advice_check MANIFEST --out FOLDER

`advise` gets every other clip, and the delays that `replay` measures on those. The other clips are spoken to
a server, as in `bench latency`. On both sides the median leaves out the calls that were talked over.
It needs an idle machine. Results are kept in FOLDER as they come, and a second run continues from there.
"""

import argparse
import asyncio
import itertools
import json
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from agent.audio.files import wav_bytes
from agent.audio.pcm import HEARING_RATE
from benchmarks import caller
from benchmarks.manifest import Clip, read_manifest
from tests.support.serving import MANAGE, serving

SETTINGS = (("off", 500), ("llm-tts", 250), ("llm-tts", 500))
MEASURING_WAIT_MS = 1500  # longer than the pauses, so that each clip is one turn
Row = dict[str, Any]


def rows_in(file: Path) -> list[Row]:
    return (
        [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()] if file.exists() else []
    )


def predict(clips: list[Clip], out: Path) -> list[Row]:
    given, delays = out / "given", out / "delays.jsonl"
    given.mkdir(parents=True, exist_ok=True)
    files = [given / f"{number:04}.wav" for number in range(len(clips))]
    for file, clip in zip(files, clips, strict=True):
        file.write_bytes(wav_bytes(clip.samples, HEARING_RATE))
    if left := files[len(rows_in(delays)) :]:
        options = [
            "--json",
            "--first-sound",
            "--set=turn_detection=silence",
            f"--set=wait_ms={MEASURING_WAIT_MS}",
        ]
        with delays.open("ab") as output:
            subprocess.run([*MANAGE, "replay", *left, *options], stdout=output, check=True)
    waits = [str(wait_ms) for _, wait_ms in SETTINGS]
    options = ["--json", f"--delays={delays}", f"--plots={out}", "--budgets=6", "--waits", *waits]
    with (out / "predicted.jsonl").open("wb") as output:
        subprocess.run([*MANAGE, "advise", given, *options], stdout=output, check=True)
    return rows_in(out / "predicted.jsonl")


async def call(port: int, clips: list[Clip], warming: Clip, file: Path) -> None:
    caller.LISTEN_S = 0  # only the gap is needed, so a call ends at the reply's first sound
    await caller.place_call(port, warming, {})
    # No clip follows itself, or its words would already be in the model's cache.
    order = list(itertools.product(range(len(SETTINGS)), range(len(clips))))
    for lap, number in order[len(rows_in(file)) :]:
        mode, wait_ms = SETTINGS[(lap + number) % len(SETTINGS)]
        query = {"mode": mode, "wait_ms": str(wait_ms), "turn_detection": "silence"}
        made = await caller.place_call(port, clips[number], query)
        gap_ms = None if made.gap_s is None else round(1000 * made.gap_s)
        row = {"file": clips[number].name, "mode": mode, "wait_ms": wait_ms, "gap_ms": gap_ms}
        with file.open("a", encoding="utf-8") as output:
            print(json.dumps({**row, "talked_over": made.talked_over}), file=output)


def compared(predicted: list[Row], calls: list[Row], mode: str, wait_ms: int) -> Row:
    (row,), own = (
        [r for r in rows if (r["mode"], r["wait_ms"]) == (mode, wait_ms)] for rows in (predicted, calls)
    )
    gaps_ms = [made["gap_ms"] for made in own if made["gap_ms"] is not None and not made["talked_over"]]
    live_ms = median(gaps_ms) if gaps_ms else None
    return {
        "mode": mode,
        "wait_ms": wait_ms,
        "predicted_ms": row["gap_ms"],
        "interval_ms": row["gap_interval_ms"],
        "live_ms": live_ms,
        "error": f"{row['gap_ms'] / live_ms - 1:+.1%}" if live_ms and row["gap_ms"] else None,
        "predicted_talk_overs": f"{row['talk_overs']} of {row['turns']}",
        "live_talk_overs": f"{sum(made['talked_over'] for made in own)} of {len(own)}",
        "live_gaps": len(gaps_ms),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    options = parser.parse_args()
    clips, live = read_manifest(options.manifest), options.out / "live.jsonl"
    predicted = predict(clips[::2], options.out)
    with serving() as server:
        server.wait_for_engines()
        asyncio.run(call(server.port, clips[1::2], clips[0], live))
    for mode, wait_ms in SETTINGS:
        print(json.dumps(compared(predicted, rows_in(live), mode, wait_ms)))


if __name__ == "__main__":
    main()
