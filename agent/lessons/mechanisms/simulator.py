"""The simulator, with the beam search, passages and passes that a scenario scripts."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from agent.conversation import events, log
from agent.lessons.mechanisms.scenario import Scenario, ScriptedReply, Utterance
from agent.lessons.mechanisms.scripted_rag import ScriptedRag, Stage
from agent.simulation import scenario as plain
from agent.simulation.simulator import RESULT, Simulator

if TYPE_CHECKING:
    from agent.lessons.mechanisms.scripted_passes import ScriptedPass, ScriptedWriter


def simulate(scenario: Scenario, mode: str | None = None) -> dict[str, Any]:
    if mode:
        scenario = replace(scenario, settings=scenario.settings.changed({"mode": mode}))
    return MechanismSimulator(scenario).run()


class MechanismSimulator(Simulator):
    _scenario: Scenario

    def _transcribe(self, stretch: int, said: plain.Utterance) -> str:
        if not (isinstance(said, Utterance) and said.hearing):
            return said.text
        traces = said.hearing.traces(self._scenario.fusion, said.until_ms - said.at_ms, said.text)
        for at_ms, details in traces:
            trace = log.Trace(request=None, stretch=stretch, kind="beam", details=details)
            self._at(said.at_ms + at_ms, RESULT, partial(self.emit, trace))
        return str(traces[-1][1]["text"])

    def _answer(self, request: int, first_ms: int, reply: plain.ScriptedReply, asked: str) -> None:
        assert isinstance(reply, ScriptedReply)
        if reply.rag:
            self._answer_from_passages(request, first_ms, reply.rag, asked, reply.say)
        elif self._scenario.prompt:
            guessing = self._scenario.guessing
            say = reply.wording(guessing.repeat_percent) if guessing else reply.say
            self._write_in_passes(request, first_ms, f"{self._scenario.prompt} {asked}", say)
        else:
            self._write(request, first_ms, reply.say)

    def _answer_from_passages(
        self, request: int, first_ms: int, script: ScriptedRag, asked: str, say: str
    ) -> None:
        def trace(stage: Stage) -> None:
            if request not in self._cancelled:
                self.emit(log.Trace(request=request, kind=stage.kind, details=stage.details))

        word_ms = self._scenario.timing.small_word_ms, self._scenario.timing.large_word_ms
        stages, reply = script.perform(self.settings.rag, asked, say, *word_ms)
        for stage in stages:
            self._at(self._now_ms + first_ms + stage.after_ms, RESULT, partial(trace, stage))
        self._write(request, first_ms + stages[-1].after_ms, reply)

    def _write_in_passes(self, request: int, first_ms: int, prompt: str, reply: str) -> None:
        passes = self._writer.passes(prompt, reply, guessing=self.settings.lookahead == "on")

        def start(extra_ms: int = 0) -> None:
            made = next(passes)
            self._at(self._now_ms + made.cost_ms + extra_ms, RESULT, partial(finish, made))

        def finish(made: "ScriptedPass") -> None:
            if request in self._cancelled:
                passes.close()
                return
            self.emit(log.Trace(request=request, kind="pass", details=made.trace))
            for word in made.words:
                self.feed(events.Token(request, word))
            if made.last:
                list(passes)  # lets the trie learn the last pass's words
                self.feed(events.RequestFinished(request))
            else:
                start()

        start(first_ms - self._scenario.timing.pass_ms)

    @cached_property
    def _writer(self) -> "ScriptedWriter":
        # Imported here, since most scenarios need no model's libraries.
        from agent.lessons.mechanisms.scripted_passes import ScriptedWriter

        return ScriptedWriter(self._scenario.timing, self._scenario.guessing)
