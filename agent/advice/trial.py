"""One recorded turn, run on the real machine with engines that have your delays."""

from dataclasses import dataclass
from typing import Any

from agent.advice.calls import Turn
from agent.compare.comparison import talk_overs
from agent.conversation import commands, log
from agent.conversation.ledger import Ledger
from agent.conversation.settings import Settings
from agent.simulation.scenario import ModeSwitch, Scenario, ScriptedReply, Timing, Utterance
from agent.simulation.simulator import Simulator

TOKEN_MS = 250  # of playing time: about three words a second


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

    @property
    def reply(self) -> str:
        """The simulator writes a word for a token. These have four characters, as tokens do on average."""
        ends = {*range(self.chunk_tokens, self.reply_tokens, self.chunk_tokens), self.reply_tokens}
        return " ".join("La!" if number in ends else "Lah" for number in range(1, self.reply_tokens + 1))


@dataclass(frozen=True)
class Trial:
    gap_ms: int | None
    talked_over: bool
    total: dict[str, Any]  # the ledger's totals


def try_turn(turn: Turn, settings: Settings, pipeline: Pipeline, language: str) -> Trial:
    start_ms = turn[0].start_ms
    user = tuple(
        Utterance(said.start_ms - start_ms, said.end_ms - start_ms, said.text, pipeline.final_ms)
        for said in turn
    )
    timing = Timing(
        first_token_ms=pipeline.first_token_ms,
        rest_ms=round(1000 * (pipeline.reply_tokens - 1) / pipeline.tokens_per_s),
        tts_ms=pipeline.tts_ms,
        word_ms=TOKEN_MS,
    )
    replies = (ScriptedReply("", pipeline.reply),)
    scenario = Scenario("", language, settings, timing, user, replies, _stop_drafting(user, pipeline))
    report = _BilledSimulator(scenario, pipeline.prompt_tokens).run()
    ledger = Ledger(report["events"])
    gap_ms = report["turns"][-1]["gap_ms"] if report["turns"] else None
    return Trial(gap_ms, talk_overs(report, user[-1].until_ms) > 0, ledger.total())


def _stop_drafting(user: tuple[Utterance, ...], pipeline: Pipeline) -> tuple[tuple[int, ModeSwitch], ...]:
    """Turns drafting off just before the first words after `max_speech_ms`. They discard any draft anyway."""
    finals_ms = (said.until_ms + pipeline.final_ms for said in user if said.text)
    late_ms = next((ms for ms in finals_ms if pipeline.max_speech_ms and ms > pipeline.max_speech_ms), None)
    return () if late_ms is None else ((late_ms - 1, ModeSwitch("off")),)


class _BilledSimulator(Simulator):
    """Its model reports what it has read, as a real one does, so the ledger can price that."""

    def __init__(self, scenario: Scenario, prompt_tokens: int) -> None:
        super().__init__(scenario)
        self._usage = {"prompt_tokens": prompt_tokens}

    def obey(self, command: commands.Command) -> None:
        if isinstance(command, commands.Generate):
            self.emit(log.Trace(request=command.request, kind="usage", details=self._usage))
        super().obey(command)
