"""One run of a student's code in one scenario, and its verdict."""

from dataclasses import dataclass, field

from agent.conversation.log import Entry
from agent.lessons.bugs import bugs_in
from agent.simulation.simulator import Simulator
from lab.grader.findings import Finding
from lab.grader.machine import LabConversation
from lab.grader.steps import STEP_OF, scenario_for
from lab.grader.student import Student

# These are often only the effect of another finding, so they are told last.
LOST_TIME = ("held", "missed", "missed_again", "missed_new_turn")
# Step 1 is about starting, so a wrong check does not fail it.
ABOUT_THE_CHECK = ("needless", "needless_form")


@dataclass(frozen=True)
class Run:
    scenario: str
    language: str
    findings: list[Finding]  # the one to mend first comes first
    entries: list[Entry] = field(default_factory=list)  # none if the run did not end
    printed: list[tuple[int, str]] = field(default_factory=list)

    @property
    def fault(self) -> Finding | None:
        excused = ABOUT_THE_CHECK if STEP_OF[self.scenario].number == 1 else ()
        return next((found for found in self.findings if found.kind not in excused), None)


def run_scenario(source: str, name: str, language: str) -> Run:
    scenario, student = scenario_for(name, language, source), Student(source)
    simulator = Simulator(scenario)
    simulator.machine = machine = LabConversation(scenario.settings, language, student)
    entries = simulator.run()["events"]
    bugs = [Finding(bug["type"], student.line_of("check"), bug, bug["t_ms"]) for bug in bugs_in(entries)]
    findings = sorted(
        [*machine.drafter.findings, *bugs], key=lambda found: (found.kind in LOST_TIME, found.t_ms or 0)
    )
    return Run(name, language, findings, entries, machine.drafter.printed)
