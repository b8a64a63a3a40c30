"""Shapes a lesson's runs for the templates."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from agent.errors import translate
from agent.lessons.figures import gap_parts
from agent.lessons.lesson import Lesson, Plot
from agent.lessons.showing import Scene, Showing, sweep
from agent.lessons.sliders import SLIDERS
from agent.lessons.texts import Piece, shown
from agent.plots import Point, Series, line_plot
from specdemo.lessons import labels


def sliders(lesson: Lesson) -> list[dict[str, Any]]:
    """Each slider's range and step are adjusted to include the value in the lesson's file."""
    return [
        {
            "name": name,
            "label": labels.SLIDERS[name],
            "unit": "ms" if name.endswith("_ms") else "",
            "value": value,
            "min": (lowest := min(SLIDERS[name].lowest, value)),
            "max": max(SLIDERS[name].highest, value),
            "step": 1 if (value - lowest) % SLIDERS[name].step else SLIDERS[name].step,
        }
        for name, value in lesson.sliders.items()
    ]


def results(lesson: Lesson, showing: Showing) -> dict[str, Any]:
    longest_ms = max(scene.run.figures["gap_ms"] or 0 for scene in showing.scenes)
    rows = [
        {
            "label": scene.case.label,
            "gap": _cell(scene, "gap_ms"),
            "bar": _bar(scene, longest_ms),
            "cells": [(labels.COLUMNS[name], _cell(scene, name)) for name in lesson.table],
        }
        for scene in showing.scenes
    ]
    return {
        "scenes": json.dumps([_playable(scene) for scene in showing.scenes if scene.case.watch]),
        "takeaways": showing.takeaways,
        "bugs": [{"label": scene.case.label, "lines": step.lines} for scene, step in showing.bugs],
        "no_bug": labels.NO_BUG.get(showing.no_bug or ""),
        "columns": [labels.COLUMNS[name] for name in lesson.table],
        "rows": rows,
        "tools_ran": any(scene.run.figures["tools_run"] for scene in showing.scenes),
    }


def plot_svg(lesson: Lesson, plot: Plot, moves: Mapping[str, int]) -> SafeString:
    here = {**lesson.sliders, **moves}.get(plot.over)
    series = [
        Series(label, [Point(x, y, shown(y) if x == here else "") for x, y in points])
        for label, points in sweep(lesson, plot, moves).items()
    ]
    over = f"{labels.SLIDERS[plot.over]}{' (ms)' if plot.over.endswith('_ms') else ''}"
    title = _("Each point is a simulated run")
    return mark_safe(line_plot(series, title=title, x_title=over, y_title=plot.label))  # it escapes its texts


def _playable(scene: Scene) -> dict[str, Any]:
    steps = [
        {"atMs": step.at_ms, "isBug": step.is_bug, "lines": [list(map(_piece, line)) for line in step.lines]}
        for step in scene.steps
    ]
    return {"label": scene.case.label, "entries": scene.run.entries, "steps": steps}


def _piece(piece: Piece) -> dict[str, Any]:
    """A caption can quote an error."""
    return {**vars(piece), "text": translate(piece.text, _)}


def _cell(scene: Scene, name: str) -> str:
    value = scene.run.figures[name]
    if value is None and name == "gap_ms":
        return _("No reply heard")
    if name == "gap_ms" and scene.run.figures["talked_over"]:
        return _("Talks over you")
    if value == "":
        return _("(nothing)")
    return shown(value) + ("\N{NO-BREAK SPACE}ms" if name.endswith("_ms") and value is not None else "")


def _bar(scene: Scene, longest_ms: int) -> list[dict[str, str]]:
    parts, start_ms = [], 0
    for name, length_ms in gap_parts(scene.run.figures).items():
        if length_ms:
            place = {"x": f"{start_ms / longest_ms:.2%}", "width": f"{length_ms / longest_ms:.2%}"}
            parts.append({"name": name, **place})
        start_ms += length_ms
    return parts
