"""One answer to one turn. A draft is a reply that is still hidden."""

from agent.conversation import log
from agent.conversation.commands import EndPlayback, ReadAhead
from agent.conversation.events import Result
from agent.conversation.history import History
from agent.conversation.outbox import Outbox
from agent.conversation.repair import Leftovers
from agent.conversation.replies.rounds import MOST_ROUNDS, Rounds
from agent.conversation.replies.speaker import Speaker, Volume
from agent.conversation.replies.tools import Reads, Tools
from agent.conversation.replies.writer import Writer
from agent.errors import Phrase
from agent.text.chat import Message

NEVER_ANSWERED = Phrase("The language model kept calling tools and never answered.")
WORDS_LOST = Phrase("Some of your words were lost, so nothing was done. Please say that again.")


class Reply:
    def __init__(self, out: Outbox, leftovers: Leftovers, *, ahead: bool = False) -> None:
        self.id = out.new_id()
        self.ahead = ahead  # it is a draft on an interim, which goes no further than its first chunk
        self.writer = Writer(out, self.id)
        self.speaker = Speaker(out, self.id)
        self.words_were_lost = False  # if so, the lost words may have cancelled its calls
        self._out = out
        self._leftovers = leftovers
        self._rounds = Rounds(out, self.id, self.writer, self.speaker)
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
        return self._rounds.started > 0

    @property
    def written(self) -> bool:
        return not (self.writer.request or self.writer.calls or self._rounds.unsettled)

    @property
    def is_over(self) -> bool:
        return self.written and self.speaker.drained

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
            self._rounds.draft(reads)
        self._reuse_audio(hidden=True)
        if self.ahead and self.speaker.chunks:
            self.writer.hold()
            if self.speaker.chunks[0].ready:  # its first sound plays for longer than the rest takes to make
                self.speaker.hold()
        if with_voice and (not self.ahead or self._leftovers.reuse.voice_is_free):
            self.speaker.synthesise(hidden=True, ahead=self.ahead)
        can_speak = any(chunk.ready or not with_voice for chunk in self.speaker.chunks)
        if not self._ready and (can_speak or self.writer.has_proposed):
            self._ready = True
            self._out.log(log.DraftReady(reply=self.id))

    def promote(self, *, hidden: bool = False) -> None:
        self.ahead = False
        self.writer.promote(hidden=hidden)
        self.speaker.promote(hidden=hidden)

    def perform(self, history: History, tools: Tools, *, user_may_go_on: bool) -> None:
        """What a confirmed reply does."""
        self._rounds.settle(history)
        while self._rounds.due and not user_may_go_on:
            self._start_calls(tools)
            self._rounds.settle(history)  # a kept read, or a shared run, may have its result already
        if self.failure and not self._retried and not self.speaker.queued_any:
            self._retry(history)
        self._cut_chunks()
        self._reuse_audio(hidden=False)
        self.speaker.synthesise(hidden=False)
        if self.speaker.volume != Volume.PAUSED:
            self.speaker.play(until=self._rounds.true_until)

    def stop(self) -> None:
        self.writer.stop()
        self.speaker.stop()
        self._rounds.discard_calls()
        self._out.send(ReadAhead())

    def finish(self, history: History, outcome: log.ReplyOutcome) -> None:
        """End a confirmed reply. The history keeps what was heard of it, and no more."""
        self._rounds.discard()
        self.stop()
        self._leftovers.clear()
        text = self.writer.text.strip()
        heard = text if outcome == "played" else self.speaker.heard
        if heard and outcome != "dropped":  # a dropped reply answered a message that is taken back
            history.add(Message("assistant", heard))
        self._rounds.note_heard(heard, whole=outcome == "played")
        if outcome == "failed" and self.failure:
            self._out.log(log.Error(message=self.failure))
        self._out.send(EndPlayback(self.id))
        self._out.log(log.ReplyFinished(reply=self.id, text=text, heard=heard, outcome=outcome))

    def _cut_chunks(self) -> None:
        at_rest = not self.writer.request and not self.writer.failure
        self.speaker.read(self.writer.text, at_rest=at_rest, complete=self.written)

    def _reuse_audio(self, *, hidden: bool) -> None:
        if self._leftovers.offer_audio(self.id, self.speaker):
            self.speaker.promote(hidden=hidden, ahead=self.ahead)

    def _retry(self, history: History) -> None:
        if self.writer.failure and self._rounds.unsettled:  # it is asked again only with the real results
            return
        self._retried = True
        self.speaker.start_again()
        if self.writer.failure:
            self.writer.ask_again(history.messages())

    def _start_calls(self, tools: Tools) -> None:
        if self.words_were_lost or self._rounds.started >= MOST_ROUNDS:
            self._rounds.discard()
            self._retried = True
            self.writer.fail(WORDS_LOST if self.words_were_lost else NEVER_ANSWERED)
        else:
            self._rounds.start(tools)
