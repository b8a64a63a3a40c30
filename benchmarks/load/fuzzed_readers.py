"""Damaged scenarios and recordings. Each must be refused with a reason, or else run or be exported."""

import io
import json
import resource
import signal
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from agent import load_scenario, parse_scenario, simulate
from agent.audio.files import wav_bytes
from agent.errors import AgentError
from agent.recordings.file import RecordingFile, read_recording, write_recording
from agent.recordings.sound import compress
from agent.recordings.turns import turns_csv
from benchmarks.load.mutations import damaged

MEMORY_CAP_BYTES = 10**9
HANG_S = 10  # of processor time


class Hang(BaseException):
    pass


def fuzz_readers(count: int, seed: int) -> dict[str, Any]:
    with ProcessPoolExecutor(1, get_context("spawn")) as capped:
        return capped.submit(_fuzz, count, seed).result()


def _fuzz(count: int, seed: int) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    signal.signal(signal.SIGPROF, _hang)
    # The lessons are scenarios, and between them use every field.
    lessons = sorted((files("agent") / "lessons" / "built_in").iterdir(), key=str)
    scenarios = [json.loads(file.read_bytes()) for file in lessons]
    scenarios = [{name: value for name, value in each.items() if name != "lesson"} for each in scenarios]
    sound = compress(io.BytesIO(wav_bytes(np.zeros(1600, np.float32), 16_000)))
    recordings = [
        json.loads(write_recording(RecordingFile("A", datetime(2030, 1, 1, tzinfo=UTC), events, sound)))
        for events in (simulate(parse_scenario(scenario))["events"] for scenario in scenarios)
    ]
    return {
        "scenarios": _tally(_run_scenario, scenarios, count, Random(seed)),
        "recordings": _tally(_export_recording, recordings, count, Random(seed)),
    }


def _tally(read: Callable[[bytes], object], examples: list[Any], count: int, rng: Random) -> dict[str, Any]:
    refused, faults = 0, []
    for number in range(count):
        data = damaged(rng.choice(examples), rng)
        try:
            signal.setitimer(signal.ITIMER_PROF, HANG_S)
            read(data)
        except AgentError:
            refused += 1
        except (Exception, Hang) as fault:
            place = traceback.extract_tb(fault.__traceback__)[-1]
            faults.append(f"{number}: {type(fault).__name__} in {Path(place.filename).name}:{place.lineno}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return {"files": count, "refused": refused, "crashes_and_hangs": faults}


def _run_scenario(data: bytes) -> None:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        json.dumps(simulate(load_scenario(Path(file.name))))


def _export_recording(data: bytes) -> None:
    recording = read_recording(data)
    turns_csv(recording.events)
    write_recording(recording)


def _hang(*_signal: object) -> None:
    raise Hang
