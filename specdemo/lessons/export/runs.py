"""Every run that a student can ask for in an exported lesson, packed for static/js/lessons/exported.js."""

import gzip
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from django.template.loader import render_to_string

from agent.errors import AgentError
from agent.lessons.broken import BROKEN
from agent.lessons.lesson import Case, Lesson, Run
from agent.lessons.library import Listing
from agent.lessons.sliders import SLIDERS
from specdemo.lessons import display, views
from specdemo.lessons.export.speech import SpokenLine, spoken_lines
from specdemo.serving.errors import translated

INTERVALS = 10  # between a slider's ends


@dataclass(frozen=True)
class PackedRuns:
    files: dict[str, bytes]  # by their path inside the lesson's folder
    spoken: set[SpokenLine]


def slider_stops(lesson: Lesson) -> dict[str, list[int]]:
    """Evenly spread values, with both ends and the value in the lesson's file."""
    stops = {}
    for slider in display.sliders(lesson):
        lowest, highest, written = slider["min"], slider["max"], slider["value"]
        step = SLIDERS[slider["name"]].step
        step *= max(1, round((highest - lowest) / step / INTERVALS))
        between = (value for value in range(lowest, highest, step) if abs(value - written) > step / 2)
        stops[slider["name"]] = sorted({lowest, *between, written, highest})
    return stops


def packed_runs(listing: Listing, lesson: Lesson) -> PackedRuns:
    """One file holds all the stops of one slider, so that dragging it needs one download."""
    lesson = replace(lesson, cases=tuple(_RememberingCase(**vars(case)) for case in lesson.cases))
    spoken: set[SpokenLine] = set()

    def run_html(broken: str | None, moves: views.Moves) -> str:
        context = views.run_context(listing, lesson, moves, broken)
        for scene, case in zip(json.loads(context["scenes"]), lesson.watched_cases, strict=True):
            spoken.update(spoken_lines(scene["entries"], case))
        return render_to_string("lessons/run.html", context)

    files = {}
    for name, moves_by_value in _moves_by_file(lesson):
        for broken in (None, *BROKEN):
            path = f"run/{name}.{broken}.bin" if broken else f"run/{name}.bin"
            files[path] = _packed(moves_by_value, partial(run_html, broken))
        if lesson.plot:
            files[f"plot/{name}.bin"] = _packed(moves_by_value, partial(views.plot_html, lesson))
    return PackedRuns(files, spoken)


def _moves_by_file(lesson: Lesson) -> Iterator[tuple[str, dict[str, views.Moves]]]:
    yield "as-written", {"": ()}
    for name, stops in slider_stops(lesson).items():
        yield name, {str(value): ((name, value),) for value in stops if value != lesson.sliders[name]}


def _packed(moves_by_value: dict[str, views.Moves], html_of: Callable[[views.Moves], str]) -> bytes:
    """A plain file server does not compress, so the page unpacks this itself.

    It is not named .gz, because some servers would then have the browser unpack it first.
    """
    answers = {}
    for value, moves in moves_by_value.items():
        try:
            answers[value] = {"html": html_of(moves)}
        except AgentError as error:
            answers[value] = {"problem": translated(error)}
    return gzip.compress(json.dumps(answers).encode(), compresslevel=6, mtime=0)


@dataclass(frozen=True)
class _RememberingCase(Case):
    """Plots ask for the same runs many times, and a case ignores the sliders that it fixes."""

    runs: dict[Any, Run] = field(default_factory=dict, compare=False)

    def run(self, moves: Mapping[str, int], broken: str | None = None) -> Run:
        key = (frozenset(move for move in moves.items() if move[0] not in self.fixed), broken)
        if key not in self.runs:
            self.runs[key] = super().run(moves, broken)
        return self.runs[key]
