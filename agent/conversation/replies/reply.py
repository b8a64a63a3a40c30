"""One answer to one turn. A draft is a reply that is still hidden."""

from math import inf

from agent.conversation import log
from agent.conversation.commands import EndPlayback, ReadAhead
from agent.conversation.events import Result
from agent.conversation.history import History
from agent.conversation.outbox import Outbox
from agent.conversation.replies.rounds import Round
from agent.conversation.replies.speaker import Speaker, Volume
from agent.conversation.replies.tools import Reads, Tools
from agent.conversation.replies.writer import Writer
from agent.errors import Phrase
from agent.text.chat import Message
from agent.text.chunks import sentence_ends

MOST_TOOL_ROUNDS = 4
NEVER_ANSWERED = Phrase("The language model kept calling tools and never answered.")
WORDS_LOST = Phrase("Some of your words were lost, so nothing was done. Please say that again.")


class Reply:
    def __init__(self, out: Outbox) -> None:
        self.id = out.new_id()
        self.writer = Writer(out, self.id)
        self.speaker = Speaker(out, self.id)
        self.words_were_lost = False  # if so, the lost words may have cancelled its calls
        self._out = out
        self._rounds: list[Round] = []
        self._retried = False
        self._ready = False

    @property
    def failure(self) -> str | None:
        return self.writer.failure or self.speaker.failure

    @property
    def closes_turn(self) -> bool:
        """True once it has made a sound or run a tool, since neither can be undone."""
        return self.speaker.started or self.ran_tool

    @property
    def ran_tool(self) -> bool:
        return any(round_.started for round_ in self._rounds)

    @property
    def written(self) -> bool:
        return not (self.writer.request or self.writer.calls or self._unsettled)

    @property
    def is_over(self) -> bool:
        return self.written and self.speaker.drained

    @property
    def _unsettled(self) -> Round | None:
        return next((round_ for round_ in self._rounds if not round_.settled), None)

    @property
    def _proposed(self) -> Round | None:
        """The calls of a request that has ended."""
        ended = self.writer.calls and not self.writer.request
        return Round(self.writer.calls, len(self.writer.text)) if ended else None

    def receive(self, event: Result) -> None:
        self.writer.receive(event)
        self.speaker.receive(event)

    def check_deadlines(self) -> None:
        self.writer.check_deadline()
        self.speaker.check_deadline()

    def prepare(self, reads: Reads | None, *, with_voice: bool) -> None:
        """All that a hidden reply may do. It plays nothing, and gets no history and no tool that acts."""
        self._cut_chunks()
        if reads:
            self._follow_up_early(reads)
        if with_voice:
            self.speaker.synthesise(hidden=True)
        can_speak = any(chunk.ready or not with_voice for chunk in self.speaker.chunks)
        if not self._ready and (can_speak or self._proposed):
            self._ready = True
            self._out.log(log.DraftReady(reply=self.id))

    def promote(self) -> None:
        self.writer.promote()
        self.speaker.promote()

    def perform(self, history: History, tools: Tools, *, user_may_go_on: bool) -> None:
        """What a confirmed reply does."""
        if self.failure and not self._retried and not self.speaker.queued_any:
            self._retry(history)
        while self._advance_round(history, tools, may_start=not user_may_go_on):
            if self.writer.failure and not self._retried and not self.speaker.queued_any:
                self._retry(history)
        self._cut_chunks()
        self.speaker.synthesise(hidden=False)
        if self.speaker.volume != Volume.PAUSED:
            self.speaker.play(until=self._unsettled.told_from if self._unsettled else inf)

    def stop(self) -> None:
        self.writer.stop()
        self.speaker.stop()
        self._discard_rounds()
        self._out.send(ReadAhead())

    def finish(self, history: History, outcome: log.ReplyOutcome) -> None:
        """End a confirmed reply. The history keeps what was heard of it, and no more."""
        if self._unsettled:
            self._discard_follow_up(self._unsettled)
        self.stop()
        text = self.writer.text.strip()
        heard = text if outcome == "played" else self.speaker.heard
        if heard and outcome != "dropped":  # a dropped reply answered a message that is taken back
            history.add(Message("assistant", heard))
        for round_ in self._rounds:
            for run in round_.runs if round_.settled else ():
                run.outcome_heard = outcome == "played" or bool(
                    sentence_ends(heard[round_.told_from :] + " ")
                )
        if outcome == "failed" and self.failure:
            self._out.log(log.Error(message=self.failure))
        self._out.send(EndPlayback(self.id))
        self._out.log(log.ReplyFinished(reply=self.id, text=text, heard=heard, outcome=outcome))

    def _cut_chunks(self) -> None:
        at_rest = not self.writer.request and not self.writer.failure
        self.speaker.read(self.writer.text, at_rest=at_rest, complete=self.written)

    def _retry(self, history: History) -> None:
        if self.writer.failure and self._unsettled:  # a follow-up is asked for again only with real results
            return
        self._retried = True
        self.speaker.start_again()
        if self.writer.failure:
            self.writer.ask_again(history.messages())

    def _follow_up_early(self, reads: Reads) -> None:
        """It stops after an act, because a later call would not see what that act does."""
        may_go_on = len(self._rounds) < MOST_TOOL_ROUNDS and all(each.only_reads for each in self._rounds)
        if (round_ := self._proposed) and round_.can_be_guessed and may_go_on:
            self._take(round_).start_hidden(reads, self._out)
        if self._rounds and not (last := self._rounds[-1]).guess and (lines := last.guessed_lines):
            last.guess = (*self.writer.messages, *lines)
            self.writer.ask(last.guess, hidden=True)
            last.first_request = self.writer.requests[-1]

    def _advance_round(self, history: History, tools: Tools, *, may_start: bool) -> bool:
        """Starts the next calls, and settles them when their results are in. True if it has settled some."""
        if not (round_ := self._unsettled or (may_start and self._proposed and self._take(self._proposed))):
            return False
        if may_start and not round_.started:
            if self.words_were_lost or self._rounds.index(round_) >= MOST_TOOL_ROUNDS:
                self._discard_follow_up(round_)
                self._discard_rounds()
                self._retried = True
                self.writer.fail(WORDS_LOST if self.words_were_lost else NEVER_ANSWERED)
                return False
            round_.start(tools)
        round_.settled = round_.started and all(run.result for run in round_.runs)
        if round_.settled and not round_.guessed_right(history.messages()):
            self._discard_follow_up(round_)
            self._discard_rounds()
            self.writer.ask(history.messages())
        return round_.settled

    def _take(self, round_: Round) -> Round:
        self.writer.calls = {}
        self._rounds.append(round_)
        return round_

    def _discard_follow_up(self, round_: Round) -> None:
        if round_.guess:
            self.writer.take_back(round_.told_from)
            requests = [request for request in self.writer.requests if request >= round_.first_request]
            requests += self.speaker.take_back(round_.told_from)
            self._out.log(
                log.FollowUpDiscarded(reply=self.id, requests=requests, characters=round_.told_from)
            )

    def _discard_rounds(self) -> None:
        for round_ in self._rounds:
            if not round_.started:
                round_.discard(self._out)
        self._rounds = [round_ for round_ in self._rounds if round_.started]
