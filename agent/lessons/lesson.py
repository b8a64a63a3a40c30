"""What a lesson is made of, and one run of one of its cases."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import Field, ValidateAs

from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.lessons import sliders, techniques
from agent.lessons.captions import Caption
from agent.lessons.crowd import Crowd, run_callers
from agent.lessons.figures import SETTINGS, Figures, figures_in
from agent.lessons.formulas import Formula
from agent.lessons.mechanisms.scenario import Scenario
from agent.lessons.texts import FormulaField, TextTemplate
from agent.text.fields import KnownKeys, Model, Text, one_of


@dataclass(frozen=True)
class Run:
    entries: list[Entry]
    figures: Figures


@dataclass(frozen=True)
class Case:
    """The lesson's scenario, or a variant of it."""

    name: str
    label: str
    scenario: Scenario
    crowd: Crowd
    watch: bool  # if false, the case is not shown, but texts can use its figures
    fixed: frozenset[str]  # what the case sets itself, which no slider moves

    @property
    def reads(self) -> set[str]:
        """The tools that change nothing."""
        return {reply.tool.name for reply in self.scenario.replies if reply.tool and reply.tool.read_only}

    def run(self, moves: Mapping[str, int], broken: str | None = None) -> Run:
        """With several callers, this is the run of the one with the median gap."""
        free = {name: value for name, value in moves.items() if name not in self.fixed}
        scenario, crowd = sliders.moved(self.scenario, self.crowd, free)
        given = {
            **asdict(scenario.settings),
            **asdict(scenario.timing),
            **sliders.positions(scenario, crowd),
            "slots": crowd.slots,
            "prompt_tokens": scenario.prompt_tokens,
            "pauses": len(scenario.user) - 1,
        }
        settings = {name: given[name] for name in SETTINGS}
        runs = [Run(log, {**settings, **figures_in(log)}) for log in run_callers(scenario, crowd, broken)]
        return sorted(runs, key=lambda run: run.figures["gap_ms"] or 0)[len(runs) // 2]


class _PlotLine(Model):
    label: Text
    value: FormulaField


_PlotLines = Annotated[list[_PlotLine], Field(min_length=1, max_length=3)]


@dataclass(frozen=True)
class Plot(KnownKeys):
    over: Annotated[str, one_of(sliders.SLIDERS)]
    label: Text
    lines: Annotated[
        dict[str, Formula], ValidateAs(_PlotLines, lambda lines: {x.label: x.value for x in lines})
    ]


def _as_form_values(settings: dict[str, Any]) -> dict[str, str]:
    try:
        Settings().changed(settings)
    except AgentError as error:
        raise AgentError("lesson.try.settings: %(cause)s", cause=error) from None
    return {name: str(value) for name, value in settings.items()}


class Invitation(Model):
    """A sentence to try live."""

    say: Text
    notice: Text = ""
    persona: Text = "assistant"
    settings: Annotated[dict[str, str], ValidateAs(dict[str, Any], _as_form_values)] = Field(default={})


@dataclass(frozen=True, eq=False)  # hashed by identity, so that its runs can be cached until its file changes
class Lesson:
    title: str
    language: str
    summary: str
    cases: tuple[Case, ...]
    sliders: dict[str, int]  # each slider's starting value
    intro: TextTemplate
    question: TextTemplate
    choices: tuple[TextTemplate, ...]  # the right one is the one whose condition holds in the run
    captions: tuple[Caption, ...]
    narration: tuple[Caption, ...]  # for the moments that have no caption
    takeaways: tuple[TextTemplate, ...]
    table: tuple[str, ...]
    plot: Plot | None
    breaks: str | None  # the safeguard whose bug this lesson is written to show
    invitation: Invitation

    @property
    def watched_cases(self) -> list[Case]:
        return [case for case in self.cases if case.watch]

    @property
    def mechanisms(self) -> set[str]:
        """The techniques that it shows step by step."""
        return {name for case in self.watched_cases for name in techniques.taught_in(case.scenario)}

    @property
    def main_case(self) -> Case:
        """A figure with no case's name before it is this one's, except in a caption."""
        return self.watched_cases[-1]
