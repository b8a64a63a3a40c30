"""Speculation through a tool call: guess its result, draft the follow-up, check it, keep or discard it.

A round is the calls of one request. Its follow-up is the next request, which tells the user their results.
A read can really run while the draft is hidden. For an act, the guess is the result that its author expects.
"""

from dataclasses import dataclass, field
from math import inf

from agent.conversation import log
from agent.conversation.events import CallProposed
from agent.conversation.history import History, ToolRun
from agent.conversation.outbox import Outbox
from agent.conversation.replies.speaker import Speaker
from agent.conversation.replies.tools import Reads, Tools
from agent.conversation.replies.writer import Writer
from agent.text.chat import Message
from agent.text.chunks import sentence_ends

MOST_ROUNDS = 4


@dataclass
class Round:
    calls: dict[int, CallProposed]
    told_from: int  # where the follow-up starts in the reply's text
    requests_before: int  # how many requests came before the follow-up
    runs: list[ToolRun] = field(default_factory=list)
    guess: tuple[Message, ...] = ()  # what the follow-up was written from, if it was drafted
    started: bool = False  # its calls are in the history
    settled: bool = False  # their results are known, and the follow-up fits them

    @property
    def only_reads(self) -> bool:
        return all(proposed.read_only for proposed in self.calls.values())

    def guessed_lines(self) -> list[Message]:
        """Each call and its result, as the history will have them. Empty while a read is running."""
        lines = []
        for place, proposed in enumerate(self.calls.values()):
            if not (result := self.runs[place].result if self.only_reads else proposed.expected):
                return []
            lines += [Message("assistant", "", call=proposed.call), result]
        return lines

    def guessed_right(self, history: History) -> bool:
        """The check: the follow-up was written from just what it would be written from now."""
        return list(map(_meaning, self.guess)) == list(map(_meaning, history.messages()))


class Rounds:
    """Those of one reply."""

    def __init__(self, out: Outbox, reply: int, writer: Writer, speaker: Speaker) -> None:
        self._out, self._reply, self._writer, self._speaker = out, reply, writer, speaker
        self._rounds: list[Round] = []
        self._reads: Reads | None = None

    @property
    def started(self) -> int:
        return sum(each.started for each in self._rounds)

    @property
    def unsettled(self) -> Round | None:
        return next((each for each in self._rounds if not each.settled), None)

    @property
    def due(self) -> bool:
        """Whether the next step is to start calls."""
        return not self.unsettled.started if self.unsettled else self._writer.has_proposed

    @property
    def true_until(self) -> float:
        """The reply's text from here on rests on a guess, so it must not be heard."""
        return self.unsettled.told_from if self.unsettled else inf

    def draft(self, reads: Reads) -> None:
        """Goes past the calls of a hidden reply."""
        if self._writer.has_proposed and self._can_guess():
            self._start_hidden(self._open(), reads)
        if self._rounds and not (last := self._rounds[-1]).guess and (lines := last.guessed_lines()):
            last.guess = (*self._writer.messages, *lines)
            self._writer.ask(last.guess, hidden=True)

    def start(self, tools: Tools) -> None:
        """Only for a confirmed reply. Hidden reads are kept, and other calls run."""
        round_ = self.unsettled or self._open()
        kept = [tools.keep(read) for read in round_.runs]
        round_.runs = kept or [tools.run(id_, proposed.call) for id_, proposed in round_.calls.items()]
        round_.started = True

    def settle(self, history: History) -> None:
        """Once the real results are in, the follow-up is kept, or is written from them."""
        if (round_ := self.unsettled) and round_.started and all(run.result for run in round_.runs):
            if not round_.guessed_right(history):
                self.discard()
                self._writer.ask(history.messages())
            round_.settled = True

    def discard(self) -> None:
        """Takes back all that rests on a guess."""
        if (round_ := self.unsettled) and round_.guess:
            round_.guess = ()
            requests = self._writer.requests[round_.requests_before :]
            self._writer.take_back(round_.told_from)
            requests += self._speaker.take_back(round_.told_from)
            self._out.log(
                log.FollowUpDiscarded(reply=self._reply, requests=requests, characters=round_.told_from)
            )
        self.discard_calls()

    def discard_calls(self) -> None:
        """Those that are not in the history."""
        while self._rounds and not self._rounds[-1].started:
            for id_ in self._rounds.pop().calls:
                if self._reads:
                    self._reads.discard(id_)
                self._out.log(log.ToolDiscarded(call=id_))

    def note_heard(self, heard: str, *, whole: bool) -> None:
        """A result counts as heard after the first sentence about it."""
        for each in self._rounds:
            for run in each.runs if each.settled else ():
                run.outcome_heard = whole or bool(sentence_ends(heard[each.told_from :] + " "))

    def _can_guess(self) -> bool:
        # A draft stops after an act, because a later call would not see what that act does.
        if len(self._rounds) >= MOST_ROUNDS or not all(each.only_reads for each in self._rounds):
            return False
        calls = self._writer.calls.values()
        return all(each.read_only for each in calls) or all(each.expected for each in calls)

    def _open(self) -> Round:
        writer = self._writer
        self._rounds.append(Round(writer.calls, len(writer.text), len(writer.requests)))
        writer.calls = {}
        return self._rounds[-1]

    def _start_hidden(self, round_: Round, reads: Reads) -> None:
        self._reads = reads
        for id_, proposed in round_.calls.items():
            if round_.only_reads:
                round_.runs.append(reads.start(id_, proposed.call))
            elif proposed.expected:
                self._out.log(log.ToolExpected(call=id_, text=proposed.expected.text))


def _meaning(line: Message) -> object:
    """The user's words have passed the draft's own check. Of a row, only its number may differ."""
    return line.role if line.role == "user" else (line.text, line.call, line.failed, line.row is None)
