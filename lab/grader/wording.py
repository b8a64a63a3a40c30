"""Puts findings and runs into words: the lessons' own where they have them, else those of texts.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from agent.conversation.log import Entry
from agent.lessons.captions import Caption, lines_by_time, moments_in, read_captions
from agent.lessons.figures import NAMES, figures_in
from agent.lessons.library import BUILT_IN, listings
from agent.lessons.texts import Line, Piece, shown
from agent.simulation.scenario import in_language
from lab.grader.findings import Finding, printable
from lab.grader.runs import LOST_TIME, Run
from lab.grader.steps import Step


class Wording:
    def __init__(self, language: str) -> None:
        self.language = language
        self._texts = _read(Path(__file__).with_name("texts.json"), language)

    def say(self, key: str, /, **values: Any) -> str:
        return str(self._texts["report"][key].format(**values))

    def step(self, step: Step) -> str:
        return self.say("step", number=step.number, title=step.title[self.language])

    def lesson(self, step: Step) -> str:
        listing = next(listing for listing in listings() if listing.name == step.lesson)
        return self.say("lesson", number=listing.number, title=_read(listing.path, self.language)["title"])

    def finding(self, found: Finding) -> str:
        if found.kind not in self._texts["findings"]:  # it is one of the lessons' bugs
            lines = self._narrate([found.details], [])[found.details["t_ms"]]
            return " ".join("".join(piece.text for piece in line) for line in lines)
        cause = self._texts["causes"].get(found.details.get("cause"))
        return str(self._texts["findings"][found.kind].format_map({**found.details, "cause": cause}))

    def timed(self, found: Finding) -> str:
        text = self.finding(found)
        return text if found.t_ms is None else self.say("at", ms=shown(found.t_ms), text=text)

    def place(self, found: Finding, source: str) -> str:
        """The line's number and its code."""
        lines = source.split("\n")
        if not found.line or found.line > len(lines):
            return ""
        return self.say("line", number=found.line, code=printable(lines[found.line - 1].strip()))

    def figures(self, run: Run) -> str:
        figures = figures_in(run.entries)
        names = ("gap_ms", "saved_ms", "kept", "discarded")
        return self.say("figures", **{name: shown(figures[name]) for name in names})

    def captions(self, run: Run) -> list[tuple[int, list[Line], bool]]:
        """Each time that has a caption, with its lines, and whether they tell of a bug."""
        lines = self._narrate(list(moments_in(run.entries)), run.entries)
        bugs = {
            found.t_ms or 0: [[Piece(self.finding(found))]]
            for found in reversed(run.findings)
            if found is run.fault or found.kind not in LOST_TIME
        }
        return [(ms, caption, ms in bugs) for ms, caption in sorted((lines | bugs).items())]

    def _narrate(self, moments: list[Entry], entries: list[Entry]) -> dict[int, list[Line]]:
        values = {**dict.fromkeys(NAMES), **figures_in(entries)}
        return lines_by_time(_narration(self.language), moments, values)


@cache
def _narration(language: str) -> tuple[Caption, ...]:
    return read_captions(_read(BUILT_IN.with_name("defaults.json"), language), NAMES, ())


def _read(path: Path, language: str) -> Any:
    return in_language(json.loads(path.read_text(encoding="utf-8")), language)
