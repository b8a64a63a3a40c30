"""Speculation through a tool call: guess its result, draft the follow-up, check it, keep or discard it.

A read's result is no guess, since it can really run. An act's is the one that its author expects.
"""

from dataclasses import dataclass, field

from agent.conversation import log
from agent.conversation.events import CallProposed
from agent.conversation.history import ToolRun
from agent.conversation.outbox import Outbox
from agent.conversation.replies.tools import Reads, Tools
from agent.text.chat import Message


@dataclass
class Round:
    """The calls of one request. The follow-up is the next request, which tells the user their results."""

    calls: dict[int, CallProposed]
    told_from: int  # where the follow-up starts in the reply's text
    runs: list[ToolRun] = field(default_factory=list)
    reads: Reads | None = None  # set while its runs are hidden
    guess: tuple[Message, ...] = ()  # what the follow-up was written from, if it was drafted
    first_request: int = 0  # of that follow-up
    started: bool = False  # its calls are in the history
    settled: bool = False  # their results are known, and the follow-up fits them

    @property
    def only_reads(self) -> bool:
        return all(call.read_only for call in self.calls.values())

    @property
    def can_be_guessed(self) -> bool:
        return self.only_reads or all(call.expected for call in self.calls.values())

    @property
    def guessed_lines(self) -> list[Message] | None:
        """Each call and its result. None while a read is still running."""
        calls = self.calls.values()
        results = [run.result for run in self.runs] if self.only_reads else [call.expected for call in calls]
        pairs = zip((Message("assistant", "", call=each.call) for each in calls), results, strict=True)
        return [line for pair in pairs for line in pair if line] if all(results) else None

    def start_hidden(self, reads: Reads, out: Outbox) -> None:
        if self.only_reads:
            self.reads, self.runs = reads, [reads.start(id_, each.call) for id_, each in self.calls.items()]
        for id_, each in self.calls.items():
            if each.expected and not self.only_reads:
                out.log(log.ToolExpected(call=id_, text=each.expected.text))

    def start(self, tools: Tools) -> None:
        kept = [tools.keep(read) for read in self.runs]
        self.runs = kept or [tools.run(id_, each.call) for id_, each in self.calls.items()]
        self.started, self.reads = True, None

    def guessed_right(self, history: tuple[Message, ...]) -> bool:
        """The check: the follow-up was written from just what it would be written from now."""
        return list(map(_meaning, self.guess)) == list(map(_meaning, history))

    def discard(self, out: Outbox) -> None:
        for run in self.runs:
            if self.reads:
                self.reads.discard(run)
        for id_ in self.calls:
            out.log(log.ToolDiscarded(call=id_))


def _meaning(line: Message) -> object:
    """The user's words have passed the draft's own check. Of a row, only its number may differ."""
    return line.role if line.role == "user" else (line.text, line.call, line.failed, line.row is None)
