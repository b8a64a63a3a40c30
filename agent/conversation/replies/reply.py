"""One answer to one turn. A draft is a reply that is still hidden."""

from agent.conversation import log
from agent.conversation.commands import EndPlayback, ReadAhead
from agent.conversation.events import Result
from agent.conversation.history import History, ToolRun
from agent.conversation.outbox import Outbox
from agent.conversation.replies.speaker import Speaker, Volume
from agent.conversation.replies.tools import Tools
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
        self._awaited: list[ToolRun] = []
        self._answered: list[tuple[ToolRun, int]] = []  # each with where in the text its result is told
        self._tool_rounds = 0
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
        return self._tool_rounds > 0

    @property
    def written(self) -> bool:
        return not (self.writer.request or self.writer.calls or self._awaited)

    @property
    def is_over(self) -> bool:
        return self.written and self.speaker.drained

    def receive(self, event: Result) -> None:
        self.writer.receive(event)
        self.speaker.receive(event)

    def check_deadlines(self) -> None:
        self.writer.check_deadline()
        self.speaker.check_deadline()

    def prepare(self, *, with_voice: bool) -> None:
        """All that a hidden reply may do. It plays nothing, and is handed no tools and no history."""
        self._cut_chunks()
        if with_voice:
            self.speaker.synthesise(hidden=True)
        can_speak = any(chunk.ready or not with_voice for chunk in self.speaker.chunks)
        if not self._ready and (can_speak or (self.writer.calls and not self.writer.request)):
            self._ready = True
            self._out.log(log.DraftReady(reply=self.id))

    def promote(self) -> None:
        self.writer.promote()
        self.speaker.promote()

    def perform(self, history: History, tools: Tools, *, user_may_go_on: bool) -> None:
        """What a confirmed reply does."""
        if self.failure and not self._retried and not self.speaker.queued_any:
            self._retry(history)
        if self.writer.calls and not self.writer.request and not user_may_go_on:
            self._run_tools(tools)
        if self._awaited and all(run.result for run in self._awaited):
            self._answered += [(run, len(self.writer.text)) for run in self._awaited]
            self._awaited = []
            self.writer.ask(history.messages())
        self._cut_chunks()
        self.speaker.synthesise(hidden=False)
        if self.speaker.volume != Volume.PAUSED:
            self.speaker.play()

    def stop(self) -> None:
        self.writer.stop()
        self.speaker.stop()
        self._out.send(ReadAhead())

    def finish(self, history: History, outcome: log.ReplyOutcome) -> None:
        """End a confirmed reply. The history keeps what was heard of it, and no more."""
        self.stop()
        text = self.writer.text.strip()
        heard = text if outcome == "played" else self.speaker.heard
        if heard and outcome != "dropped":  # a dropped reply answered a message that is taken back
            history.add(Message("assistant", heard))
        for run, told_from in self._answered:
            run.outcome_heard = outcome == "played" or bool(sentence_ends(heard[told_from:] + " "))
        if outcome == "failed" and self.failure:
            self._out.log(log.Error(message=self.failure))
        self._out.send(EndPlayback(self.id))
        self._out.log(log.ReplyFinished(reply=self.id, text=text, heard=heard, outcome=outcome))

    def _cut_chunks(self) -> None:
        at_rest = not self.writer.request and not self.writer.failure
        self.speaker.read(self.writer.text, at_rest=at_rest, complete=self.written)

    def _retry(self, history: History) -> None:
        self._retried = True
        self.speaker.start_again()
        if self.writer.failure:
            self.writer.ask_again(history.messages())

    def _run_tools(self, tools: Tools) -> None:
        self._tool_rounds += 1
        if self.words_were_lost or self._tool_rounds > MOST_TOOL_ROUNDS:
            self._retried = True
            self.writer.fail(WORDS_LOST if self.words_were_lost else NEVER_ANSWERED)
            return
        self._awaited = [tools.run(call_id, call) for call_id, call in self.writer.calls.items()]
        self.writer.calls = {}
