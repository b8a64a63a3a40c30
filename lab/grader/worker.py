"""Runs every scenario in a process of its own, which ends if the student's code does not."""

import faulthandler
import os
import pickle
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from agent.text.words import LANGUAGES, simplified
from lab.grader.findings import Finding
from lab.grader.runs import Run, run_scenario
from lab.grader.steps import STEP_OF
from lab.grader.student import FILE

ROOT = Path(__file__).resolve().parents[2]
LONGEST_RUN_S = 5.0  # a run takes a few milliseconds
ORDER = list(product(STEP_OF, LANGUAGES))


def run_all(source: str, longest_s: float = LONGEST_RUN_S) -> list[Run]:
    """If a run does not end, it is the last in the list."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source").write_text(source, encoding="utf-8")
        command = [sys.executable, "-m", __name__, folder, str(longest_s)]
        stack = subprocess.run(command, cwd=ROOT, input=b"", capture_output=True).stderr.decode("latin-1")
        runs: list[Run] = [pickle.loads(file.read_bytes()) for file in sorted(Path(folder).glob("*.run"))]
    if len(runs) < len(ORDER):
        line = re.search(rf'File "{FILE}", line (\d+)', stack)
        kind = "endless" if "Timeout (" in stack else "ended_process"
        finding = Finding(kind, int(line[1]) if line else None, {"seconds": f"{longest_s:g}"})
        runs.append(Run(*ORDER[len(runs)], [finding]))
    return runs


def _work(folder: Path, longest_s: float) -> None:
    source = (folder / "source").read_text(encoding="utf-8")
    simplified("訂")  # loads a table, which must not count as the student's time
    for number, (name, language) in enumerate(ORDER):
        # Its thread needs no Python lock, so it also ends a sleep or one huge calculation.
        faulthandler.dump_traceback_later(longest_s, exit=True)
        run = run_scenario(source, name, language)
        faulthandler.cancel_dump_traceback_later()
        (folder / f"{number:03}.run").write_bytes(pickle.dumps(run))
    os._exit(0)  # does not wait for threads that the student's code has started


if __name__ == "__main__":
    _work(Path(sys.argv[1]), float(sys.argv[2]))
