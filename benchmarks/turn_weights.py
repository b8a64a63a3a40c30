"""Fits the weights of the adaptive wait, and compares it with silence on the clips that it was not fitted to.

python -m benchmarks.turn_weights MANIFEST...

Every clip is one turn. Clips 0, 2, 4… of each manifest are fitted. The comparison uses the weights in the
source, so copy the printed ones there and run it again. With SPECDEMO_SMART_TURN, its scaling is fitted too.
"""

import argparse
import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from agent.conversation.settings import Settings
from agent.conversation.wait.chance import FITTED, chance_of, log_odds, signs_of
from agent.engines.local.smart_turn import SCALE, SHIFT, SmartTurn
from benchmarks.manifest import read_manifest
from benchmarks.turns.hearing import Hearing, hear_all
from benchmarks.turns.replaying import Delays, compare

NEAR_THE_END_MS = 300


def logistic_weights(rows: list[list[float]], known: list[float], ended: list[bool]) -> list[float]:
    """Newton's method, with a ridge of 1. `known` is the log-odds that each row starts from."""
    signs, weights = np.array(rows, float), np.zeros(len(rows[0]))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-signs @ weights - known))
        curvature = (signs.T * chances * (1 - chances)) @ signs + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, signs.T @ (chances - ended) + weights)
    return [round(float(weight), 2) for weight in weights]


def fit(hearings: Sequence[Hearing]) -> None:
    pauses = [
        (hearing.speech_end_ms - ms, estimate) for hearing in hearings for ms, estimate in hearing.pauses
    ]
    ended = [left_ms < NEAR_THE_END_MS for left_ms, _ in pauses]
    signs = [signs_of(replace(estimate, detector=None), "") for _, estimate in pauses]
    unfitted = [log_odds(chance_of(row | dict.fromkeys(FITTED, 0))) for row in signs]
    weights = logistic_weights([[row[name] for name in FITTED] for row in signs], unfitted, ended)
    print(
        f"{len(pauses)} pauses, {sum(ended)} of them ends. FITTED =", dict(zip(FITTED, weights, strict=True))
    )
    detected = [estimate.detector for _, estimate in pauses if estimate.detector is not None]
    if detected:
        rows = [[(log_odds(chance) - SHIFT) / SCALE, 1] for chance in detected]
        print("SCALE, SHIFT =", logistic_weights(rows, [log_odds(chance_of(row)) for row in signs], ended))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifests", nargs="+", type=Path)
    SmartTurn.most_log_odds = np.inf  # so that it is asked at every pause
    heard = {file: asyncio.run(hear_all(read_manifest(file))) for file in parser.parse_args().manifests}
    fit([hearing for hearings in heard.values() for hearing in hearings[::2]])
    for file, hearings in heard.items():
        print(file, *compare(hearings[1::2], [Settings.wait_ms], Settings.max_wait_ms, Delays()), sep="\n")


if __name__ == "__main__":
    main()
