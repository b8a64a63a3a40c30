"""The grade of one file: a step is passed if all of its scenarios pass in both languages."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from agent.text.files import COMMON_ENCODINGS, text_in
from agent.text.words import LANGUAGES
from lab.grader.findings import Mistake
from lab.grader.runs import Run
from lab.grader.steps import STEPS, Step
from lab.grader.worker import run_all

LARGEST_FILE_BYTES = 100_000


@dataclass(frozen=True)
class Grade:
    source: str
    runs: list[Run]

    @property
    def passed_steps(self) -> list[int]:
        return [step.number for step in STEPS if all(map(self.passes, step.scenarios))]

    @property
    def complete(self) -> bool:
        return len(self.passed_steps) == len(STEPS)

    def passes(self, scenario: str) -> bool:
        return sum(run.scenario == scenario and not run.fault for run in self.runs) == len(LANGUAGES)

    def run_of(self, scenario: str, language: str) -> Run | None:
        """The run in `language`, unless only another fails. None if an earlier run did not end."""
        runs = (run for run in self.runs if run.scenario == scenario)
        return min(runs, key=lambda run: (not run.fault, run.language != language), default=None)

    def failure_in(self, step: Step, language: str) -> Run | None:
        runs = (self.run_of(scenario, language) for scenario in step.scenarios)
        return next((run for run in runs if run and run.fault), None)

    def first_failure(self, language: str) -> Run | None:
        return next(filter(None, (self.failure_in(step, language) for step in STEPS)), None)


def grade_file(path: Path) -> Grade:
    """Raises a Mistake if the file cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise Mistake("unreadable", error=error.strerror) from None
    if len(data) > LARGEST_FILE_BYTES or (source := text_in(data, COMMON_ENCODINGS)) is None:
        raise Mistake("not_source", most=LARGEST_FILE_BYTES // 1000)
    return _grade(source)


@lru_cache(maxsize=1)  # the page asks again for each scenario that it shows
def _grade(source: str) -> Grade:
    return Grade(source, run_all(source))
