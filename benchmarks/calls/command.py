"""How well `review` finds the turns and gaps that were planted in two-channel calls."""

import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from agent.audio.levels import decibels
from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError
from agent.recordings.calls.recording import read_call
from agent.recordings.review import ReviewedTurn, review_turns
from benchmarks.calls.building import PlantedTurn, Utterance, planted_call, save, with_echo, with_line_noise
from benchmarks.manifest import LEAD_IN_S, read_manifest

LINES = {  # the format, whether there is echo, and whether there is noise
    "clean": ("wav", False, False),
    "mulaw": ("mulaw", False, False),
    "mp3": ("mp3", False, False),
    "echo": ("wav", True, False),
    "noise": ("wav", False, True),
    "all": ("mulaw", True, True),
}
TURNS_IN_A_CALL = 12
ECHO_DB, NOISE_DB = -20, -55
SAME_TURN_S = 1  # a found turn is a planted one if their ends are this close


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--callers", nargs="+", type=Path, metavar="MANIFEST", required=True)
    parser.add_argument("--agents", nargs="+", type=Path, metavar="MANIFEST", required=True)
    parser.add_argument("--lines", nargs="+", choices=LINES, default=list(LINES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the calls here")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    random = np.random.default_rng(options["seed"])
    callers, agents = (_utterances(options[side], random) for side in ("callers", "agents"))
    calls = [
        planted_call(callers[first : first + TURNS_IN_A_CALL], agents, random)
        for first in range(0, len(callers), TURNS_IN_A_CALL)
    ]
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options["keep"] or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for line in options["lines"]:
            form, echo, noise = LINES[line]
            pairs: list[tuple[PlantedTurn | None, ReviewedTurn | None]] = []
            for number, (channels, planted) in enumerate(calls, 1):
                if echo:
                    channels = with_echo(channels, ECHO_DB, int(random.integers(300)), random)
                if noise:
                    channels = with_line_noise(channels, NOISE_DB, random)
                path = save(channels, folder / f"{line}-{number}", form)
                call = read_call(path, path.name, datetime.now(UTC), 1, with_sound=False)
                pairs += paired(planted, review_turns(call.recording.events))
            rows.append({"line": line, **_figures(pairs)})
    return rows


def paired(
    planted: list[PlantedTurn], found: list[ReviewedTurn]
) -> Iterator[tuple[PlantedTurn | None, ReviewedTurn | None]]:
    left = {turn.turn: turn for turn in found}
    for turn in planted:
        near = (one for one in left.values() if abs(one.end_ms / 1000 - turn.end_s) < SAME_TURN_S)
        match = next(near, None)
        yield turn, left.pop(match.turn) if match else None
    yield from ((None, turn) for turn in left.values())


def _figures(pairs: list[tuple[PlantedTurn | None, ReviewedTurn | None]]) -> dict[str, Any]:
    both = [(planted, found) for planted, found in pairs if planted and found]
    errors_ms = [  # a gap that was not found is wrong by any amount
        abs(found.gap_ms - planted.gap_ms) if found and found.gap_ms is not None else np.inf
        for planted, found in pairs
        if planted and planted.gap_ms is not None
    ]
    return {
        "turns": sum(planted is not None for planted, _ in pairs),
        "found": len(both),
        "extra": sum(planted is None for planted, _ in pairs),
        "gaps_within_100_ms": f"{np.mean(np.less_equal(errors_ms, 100)):.1%}",
        "median_error_ms": float(np.median(errors_ms)),
        "talk_over_wrong": sum(planted.talked_over != found.talked_over for planted, found in both),
        "unanswered_wrong": sum((one.gap_ms is None) != (found.gap_ms is None) for one, found in both),
    }


def _utterances(manifests: list[Path], random: np.random.Generator) -> list[Utterance]:
    """Each has half a second of its own background on both sides, and a level from -32 to -20 dB."""
    utterances = []
    for manifest in manifests:
        for clip in read_manifest(manifest):
            if clip.speech_start_s is None or clip.speech_end_s is None:
                raise AgentError(f"{manifest} needs speech_start_s and speech_end_s for {clip.name}.")
            samples = clip.samples[: round((clip.speech_end_s + LEAD_IN_S) * HEARING_RATE)]
            gain = np.float32(10 ** ((random.uniform(-32, -20) - decibels(samples)) / 20))
            utterances.append(
                Utterance((samples - samples.mean()) * gain, clip.speech_start_s, clip.speech_end_s)
            )
    return utterances
