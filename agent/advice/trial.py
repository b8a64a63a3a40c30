"""One recorded turn, run on the real machine with engines that have your delays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from agent.advice.calls import Turn
from agent.compare.comparison import talk_overs
from agent.conversation import commands, events, log
from agent.conversation.settings import Settings
from agent.simulation.scenario import ModeSwitch, Scenario, ScriptedCall, ScriptedReply, Timing, Utterance
from agent.simulation.simulator import RESULT, Simulator

TOKEN_MS = 250  # of playing time: about three words a second
TOOLS = {
    "read": ScriptedCall("read", {}, read_only=True),
    "act": ScriptedCall("act", {}, result="done", expected="done"),
    "held": ScriptedCall("held", {}),  # nothing is known of it, so no draft goes past it
}


@dataclass(frozen=True)
class Pipeline:
    """The user's engines, and a typical request to them."""

    final_ms: int = 300
    first_token_ms: int = 400
    tokens_per_s: int = 60
    tts_ms: int = 200
    prompt_tokens: int = 1000
    reply_tokens: int = 30
    chunk_tokens: int = 10
    max_speech_ms: int | None = None  # no draft starts later than this in a turn
    first_chunk_ms: int | None = None  # from the first token. With None, it follows from `tokens_per_s`
    playback_ms: int = 0  # from audio that may be played to its first sound
    tool_ms: int = 200

    @property
    def reply(self) -> str:
        """The simulator writes a word for a token. These have four characters, as tokens do on average."""
        ends = {*range(self.chunk_tokens, self.reply_tokens, self.chunk_tokens), self.reply_tokens}
        return " ".join("La!" if number in ends else "Lah" for number in range(1, self.reply_tokens + 1))

    def token_ms(self, index: int) -> int:
        """From the request to this token, counted from 0."""
        spacing_ms = 1000 / self.tokens_per_s
        closing = min(self.chunk_tokens, self.reply_tokens - 1)  # it shows that the first chunk has ended
        if self.first_chunk_ms is None or not closing:
            return self.first_token_ms + round(index * spacing_ms)
        in_chunk_ms = self.first_chunk_ms * min(1, index / closing)
        return self.first_token_ms + round(in_chunk_ms + max(0, index - closing) * spacing_ms)


@dataclass(frozen=True)
class Trial:
    gap_ms: int | None
    talked_over: bool
    total: dict[str, Any]  # the ledger's totals


def try_turn(
    turn: Turn, settings: Settings, pipelines: Sequence[Pipeline], language: str, tool: str = ""
) -> Trial:
    """There is a pipeline for each stretch, with the delays of that stretch and of the reply to it.

    With a `tool`, one of TOOLS, every reply starts with a call to it.
    """
    start_ms, last = turn[0].start_ms, pipelines[-1]
    user = tuple(
        Utterance(
            min(said.start_ms + said.onset_ms, said.end_ms - 1) - start_ms,
            said.end_ms - start_ms,
            said.text,
            delays.final_ms,
        )
        for said, delays in zip(turn, pipelines, strict=True)
    )
    replies = (ScriptedReply("", last.reply, TOOLS.get(tool)),)
    timing, changes = Timing(word_ms=TOKEN_MS, tool_ms=last.tool_ms), _stop_drafting(user, last.max_speech_ms)
    scenario = Scenario("", language, settings, timing, user, replies, changes)
    return _TurnSimulator(scenario, turn, pipelines).trial()


def _stop_drafting(user: tuple[Utterance, ...], after_ms: int | None) -> tuple[tuple[int, ModeSwitch], ...]:
    """Turns drafting off just before the first words after `after_ms`. They discard any draft anyway."""
    finals_ms = (said.until_ms + (said.final_ms or 0) for said in user if said.text)
    late_ms = next((ms for ms in finals_ms if after_ms and ms > after_ms), None)
    return () if late_ms is None else ((late_ms - 1, ModeSwitch("off")),)


class _TurnSimulator(Simulator):
    """A request gets the delays of the stretch that it answers, so that every option meets the same ones.

    Advice takes thousands of runs, so this one leaves out the steps that change no figure.
    """

    def __init__(self, scenario: Scenario, turn: Turn, pipelines: Sequence[Pipeline]) -> None:
        super().__init__(scenario)
        self._turn, self._pipelines = turn, pipelines
        self._stretch = 0  # the latest with words, counted from 0

    def trial(self) -> Trial:
        self.begin()
        while not self._is_answered() and self.next_ms is not None:
            self.step()
        self.feed(events.Closed())
        turns = [entry["turn"] for entry in self.entries if entry["type"] == "turn_confirmed"]
        gap_ms = self._ledger.turn(turns[-1])["gap_ms"] if turns else None
        end_ms = self._scenario.user[-1].until_ms
        # To act on half a request is at least as bad as to talk over it.
        acted_early = self._scenario.can_act and any(
            entry["type"] == "tool_started" and entry["t_ms"] < end_ms for entry in self.entries
        )
        return Trial(
            None if gap_ms is None else gap_ms + self._pipelines[-1].playback_ms,
            acted_early or talk_overs({"events": self.entries}, end_ms) > 0,
            self._ledger.total(),
        )

    def log(self, kind: str, /, **fields: Any) -> None:
        """Without the `ledger` entries, since only the last figures are needed."""
        self.entries.append({"type": kind, "seq": len(self.entries), "t_ms": self.now_ms(), **fields})
        self._ledger.add(self.entries[-1])

    def feed(self, event: events.Event) -> None:
        if isinstance(event, events.Transcript) and event.text:
            self._stretch = max(self._stretch, event.stretch - 1)
        super().feed(event)

    def obey(self, command: commands.Command) -> None:
        pipeline, estimates = self._pipelines[self._stretch], self._turn[self._stretch].estimates
        if isinstance(command, commands.EstimateEnd) and estimates:
            adaptive = self.settings.turn_detection == "adaptive"
            self._after(
                0, replace(estimates.adaptive if adaptive else estimates.by_words, words=command.words)
            )
            return
        if isinstance(command, commands.Generate):  # it says what it has read, as a real model does
            usage = {"prompt_tokens": pipeline.prompt_tokens}
            self.emit(log.Trace(request=command.request, kind="usage", details=usage))
            self._timing = replace(self._timing, first_token_ms=pipeline.first_token_ms)  # for a tool call
        if isinstance(command, commands.Synthesise) and self._timing.tts_ms != pipeline.tts_ms:
            self._timing = replace(self._timing, tts_ms=pipeline.tts_ms)
        super().obey(command)

    def _is_answered(self) -> bool:
        """The last reply sounds, and all of it has been paid for."""
        has_all_been_said = self._stretch == len(self._turn) - 1 and not self.status.stretches
        return has_all_been_said and self.status.sounding and self.status.all_requested

    def _write(self, request: int, first_ms: int, reply: str) -> None:
        """Every token is counted, but the machine gets the words only when they close a chunk."""
        pipeline, words, unsent = self._pipelines[self._stretch], reply.split(), ""
        for index, word in enumerate(words):
            unsent += f" {word}"
            if index % pipeline.chunk_tokens and index < len(words) - 1:
                self._at(self.now_ms() + pipeline.token_ms(index), RESULT, partial(self._count, request))
            else:
                self._after(pipeline.token_ms(index), events.Token(request, unsent))
                unsent = ""
        self._after(pipeline.token_ms(len(words) - 1), events.RequestFinished(request))

    def _count(self, request: int) -> None:
        if request not in self._cancelled:
            self.log("llm_token", request=request, text="")
