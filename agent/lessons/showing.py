"""Runs a lesson, and fills in everything that it says."""

from collections.abc import Mapping
from dataclasses import dataclass

from agent.lessons.bugs import bugs_in, why_no_bug
from agent.lessons.captions import lines_by_time, moments_in
from agent.lessons.figures import Figures
from agent.lessons.lesson import Case, Lesson, Plot, Run
from agent.lessons.sliders import SLIDERS
from agent.lessons.texts import Line, lines_that_hold

PLOT_INTERVALS = 15
CROWD_PLOT_INTERVALS = 5  # each point is a run for every caller


@dataclass(frozen=True)
class Choice:
    line: Line
    right: bool


@dataclass(frozen=True)
class Quiz:
    intro: Line
    line: Line
    choices: list[Choice]


@dataclass(frozen=True)
class Step:
    at_ms: int
    lines: list[Line]
    is_bug: bool


@dataclass(frozen=True)
class Scene:
    case: Case
    run: Run
    steps: list[Step]


@dataclass(frozen=True)
class Showing:
    scenes: list[Scene]
    takeaways: list[Line]  # with a broken safeguard and no bug, those that the break leaves unchanged
    no_bug: str | None = None  # why a broken safeguard shows no bug, see `why_no_bug`

    @property
    def bugs(self) -> list[tuple[Scene, Step]]:
        return [(scene, step) for scene in self.scenes for step in scene.steps if step.is_bug]


def ask(lesson: Lesson) -> Quiz:
    """The question is about the lesson as it is written, before any slider moves."""
    values = _values(lesson, {case.name: case.run({}) for case in lesson.cases})
    choices = [
        Choice(choice.filled(values), choice.condition is not None and choice.holds(values))
        for choice in lesson.choices
    ]
    return Quiz(lesson.intro.filled(values), lesson.question.filled(values), choices)


def show(lesson: Lesson, moves: Mapping[str, int], broken: str | None = None) -> Showing:
    """A lesson's own captions describe the real machine, so a broken one gets only the plain narration."""
    runs = {case.name: case.run(moves, broken) for case in lesson.cases}
    values = _values(lesson, runs)
    scenes = []
    for case in lesson.cases:
        run = runs[case.name]
        moments = list(moments_in(run.entries, [said.text for said in case.scenario.user]))
        here = {**values, **run.figures}
        captions = [] if broken else [c for c in lesson.captions if c.case in (None, case.name)]
        bugs = lines_by_time(lesson.narration, bugs_in(run.entries, case.reads), here)
        lines = lines_by_time(lesson.narration, moments, here) | lines_by_time(captions, moments, here) | bugs
        scenes.append(Scene(case, run, [Step(ms, lines[ms], ms in bugs) for ms in sorted(lines)]))
    if not broken:
        return Showing(scenes, lines_that_hold(lesson.takeaways, values))
    if any(step.is_bug for scene in scenes for step in scene.steps):
        return Showing(scenes, [])
    # With no bug the result can still be wrong, as after a very long pause. Only the takeaways know that.
    intact = {case.name: case.run(moves) for case in lesson.cases}
    true_when_intact = lines_that_hold(lesson.takeaways, _values(lesson, intact))
    takeaways = [line for line in lines_that_hold(lesson.takeaways, values) if line in true_when_intact]
    if any(run.figures["turns"] != intact[name].figures["turns"] for name, run in runs.items()):
        return Showing(scenes, takeaways, "other_turns")
    return Showing(scenes, takeaways, why_no_bug(broken, [run.entries for run in runs.values()]))


def sweep(lesson: Lesson, plot: Plot, moves: Mapping[str, int]) -> dict[str, list[tuple[float, float]]]:
    """The points of each line: one more run of the lesson for each position of the plot's slider."""
    slider = SLIDERS[plot.over]
    intervals = CROWD_PLOT_INTERVALS if plot.over == "callers" else PLOT_INTERVALS
    step = slider.step * max(1, round((slider.highest - slider.lowest) / slider.step / intervals))
    places = {*range(slider.lowest, slider.highest, step), slider.highest}
    for name, value in {**lesson.sliders, **moves}.items():
        may_bend_here = name.endswith("_ms") and plot.over.endswith("_ms")  # where two times are equal
        if name == plot.over or (may_bend_here and slider.lowest <= value <= slider.highest):
            places.add(value)
    names = {name for formula in plot.lines.values() for name in formula.names}
    needed = {name.rpartition(".")[0] or lesson.main_case.name for name in names}
    points: dict[str, list[tuple[float, float]]] = {label: [] for label in plot.lines}
    for place in sorted(places):
        runs = {
            case.name: case.run({**moves, plot.over: place}) for case in lesson.cases if case.name in needed
        }
        values = _values(lesson, runs)
        for label, formula in plot.lines.items():
            if isinstance(value := formula.value(values), int | float):
                points[label].append((place, value))
    return points


def _values(lesson: Lesson, runs: Mapping[str, Run]) -> Figures:
    named = {f"{case}.{name}": value for case, run in runs.items() for name, value in run.figures.items()}
    main = runs.get(lesson.main_case.name)
    return {**named, **(main.figures if main else {})}
