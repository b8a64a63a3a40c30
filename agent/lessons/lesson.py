"""What a lesson is made of, and one run of one of its cases."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from agent.conversation.log import Entry
from agent.lessons import sliders
from agent.lessons.captions import Caption
from agent.lessons.crowd import Crowd, run_callers
from agent.lessons.figures import SETTINGS, Figures, figures_in
from agent.lessons.formulas import Formula
from agent.lessons.texts import TextTemplate
from agent.simulation.scenario import Scenario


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
    watch: bool  # otherwise it only lends its figures
    fixed: frozenset[str]  # what the case sets itself, which no slider moves

    def run(self, moves: Mapping[str, int], broken: str | None = None) -> Run:
        """Of a crowd, it is the run of the caller with the median gap."""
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


@dataclass(frozen=True)
class Plot:
    over: str  # a slider
    label: str
    lines: dict[str, Formula]


@dataclass(frozen=True)
class Invitation:
    """A sentence to try live."""

    say: str
    notice: str
    persona: str
    settings: dict[str, str]


@dataclass(frozen=True, eq=False)  # hashed by identity, so that its runs can be cached until its file changes
class Lesson:
    title: str
    language: str
    summary: str
    cases: tuple[Case, ...]
    sliders: dict[str, int]  # where each stands as the lesson is written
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
    def main_case(self) -> Case:
        """A figure with no case's name before it is this one's, except in a caption."""
        return self.watched_cases[-1]
