"""Runs a scenario for one caller or for many, who share a language model with a few slots."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from agent.conversation import commands, events
from agent.conversation.log import Entry, Trace
from agent.errors import AgentError
from agent.lessons.broken import BROKEN, EarlySoundLedger
from agent.lessons.mechanisms.scenario import Scenario
from agent.lessons.mechanisms.simulator import MechanismSimulator
from agent.simulation.scenario import REUSE
from agent.simulation.simulator import RESULT

MOST_EVENTS = 2000  # for each caller


@dataclass(frozen=True)
class Crowd:
    callers: int = 1
    slots: int = 2  # requests that the model serves at once; the others queue in order of arrival


def run_callers(scenario: Scenario, crowd: Crowd, broken: str | None = None) -> list[list[Entry]]:
    """Each caller's log. They all say the same, starting evenly spread over the time that it takes."""
    model = _SharedModel(crowd.slots)
    speaking_ms = max((said.until_ms for said in scenario.user), default=0)
    callers = [
        _Caller(scenario, model, number * speaking_ms // crowd.callers, broken)
        for number in range(crowd.callers)
    ]
    for caller in callers:
        caller.begin()
    while due := [(c.joined_ms + ms, n) for n, c in enumerate(callers) if (ms := c.next_ms) is not None]:
        model.now_ms, number = min(due)
        callers[number].step()
    for caller in callers:
        caller.feed(events.Closed())
    return [caller.entries for caller in callers]


class _SharedModel:
    def __init__(self, slots: int) -> None:
        self.now_ms = 0
        self._slots = slots
        self._requests: deque[tuple[_Caller, commands.Generate]] = deque()  # the first `slots` are running

    def ask(self, caller: "_Caller", command: commands.Generate) -> bool:
        """Whether a slot is free at once."""
        self._requests.append((caller, command))
        return len(self._requests) <= self._slots

    def end(self, caller: "_Caller", request: int) -> None:
        place = [(asker, command.request) for asker, command in self._requests].index((caller, request))
        del self._requests[place]
        if place < self._slots <= len(self._requests):
            asker, command = self._requests[self._slots - 1]
            asker.serve_at(self.now_ms, command)


class _Caller(MechanismSimulator):
    def __init__(self, scenario: Scenario, model: _SharedModel, joined_ms: int, broken: str | None) -> None:
        super().__init__(scenario)
        self.joined_ms = joined_ms
        self._model = model
        if broken:
            can_act, reuse = scenario.can_act, REUSE[scenario.reuse]
            self.machine = BROKEN[broken](scenario.settings, scenario.language, can_act=can_act, reuse=reuse)
            self._ledger = EarlySoundLedger()

    def obey(self, command: commands.Command) -> None:
        if not isinstance(command, commands.Generate) or self._model.ask(self, command):
            super().obey(command)
        else:
            self._trace_queue(command, "queued")

    def serve_at(self, shared_ms: int, command: commands.Generate) -> None:
        def serve() -> None:
            self._trace_queue(command, "resumed")
            self._generate(command)

        self._at(shared_ms - self.joined_ms, RESULT, serve)

    def _trace_queue(self, command: commands.Generate, kind: str) -> None:
        """As the real scheduler does, so that the ledger counts no time in the queue as a saving."""
        if command.hidden:
            self.emit(Trace(request=command.request, kind=kind, details={}))

    def log(self, kind: str, /, **fields: Any) -> None:
        if len(self.entries) >= MOST_EVENTS:
            raise AgentError(
                "user and replies make more than %(most)s events. Shorten the script.",
                most=f"{MOST_EVENTS:,}",
            )
        super().log(kind, **fields)
        if kind == "llm_ended":
            self._model.end(self, fields["request"])
