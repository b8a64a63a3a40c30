"""A grade as text for a student, and as JSON for a teacher."""

from collections.abc import Iterator
from typing import Any

from lab.grader.grades import Grade
from lab.grader.runs import Run
from lab.grader.steps import STEP_OF, STEPS, title_of
from lab.grader.wording import Wording

MOST_PRINTED_LINES = 12


def as_text(grade: Grade, wording: Wording, scenario: str | None = None) -> Iterator[str]:
    """Every step's result, and the details of one run: the named one, or the first that fails."""
    for step in STEPS:
        passed = step.number in grade.passed_steps
        result = "passed" if passed else "failed" if grade.failure_in(step, wording.language) else "not_run"
        yield wording.say(result, step=wording.step(step))
    run = shown_run(grade, wording.language, scenario)
    yield ""
    yield wording.say("scenario", name=run.scenario, title=title_of(run.scenario, wording.language))
    yield from (f"  {line}" for line in verdict(grade, run, wording).values() if line)
    if run.printed:
        yield f"  {wording.say('printed')}"
        yield from (f"  {ms:>7,} ms  {text}" for ms, text in _last_printed(run))
    yield ""
    yield wording.say("score", passed=len(grade.passed_steps), steps=len(STEPS))


def as_json(grade: Grade, wording: Wording) -> dict[str, Any]:
    def failure(run: Run | None) -> dict[str, Any] | None:
        if not (run and (fault := run.fault)):
            return None
        place = {"scenario": run.scenario, "language": run.language, "t_ms": fault.t_ms, "line": fault.line}
        return {**place, "kind": fault.kind, "message": wording.finding(fault)}

    steps = [
        {
            "step": step.number,
            "passed": step.number in grade.passed_steps,
            "failure": failure(grade.failure_in(step, wording.language)),
        }
        for step in STEPS
    ]
    return {"passed": len(grade.passed_steps), "of": len(STEPS), "steps": steps}


def shown_run(grade: Grade, language: str, scenario: str | None) -> Run:
    """The named scenario, else the first that fails, else the first."""
    named = grade.run_of(scenario, language) if scenario else None
    return named or grade.first_failure(language) or next(r for r in grade.runs if r.language == language)


def verdict(grade: Grade, run: Run, wording: Wording) -> dict[str, str]:
    if not run.fault:
        return {"figures": wording.figures(run)}
    started = run.fault.t_ms is not None  # otherwise the file does not run, which no lesson explains
    return {
        "message": wording.timed(run.fault),
        "place": wording.place(run.fault, grade.source),
        "figures": wording.figures(run) if started else "",
        "lesson": wording.lesson(STEP_OF[run.scenario]) if started else "",
    }


def _last_printed(run: Run) -> list[tuple[int, str]]:
    """Up to the fault, since those lines help to find it."""
    until_ms = run.fault.t_ms if run.fault else None
    before = [line for line in run.printed if until_ms is None or line[0] <= until_ms]
    return before[-MOST_PRINTED_LINES:] or run.printed[:MOST_PRINTED_LINES]
