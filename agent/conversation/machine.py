"""The conversation machine: timestamped events in, commands and log records out.

It reads no clock and does no I/O, so every race can be replayed in a test. At any moment there is

- one open `turn`, which collects what the user says;
- at most one hidden draft for that turn;
- at most one confirmed `reply`, to the turn before.

An event only updates the part that it concerns. `_settle` then applies the rules to the new state, always
in the same order, so no rule depends on which event happened to come last.
"""

from agent.conversation import events, log
from agent.conversation.commands import Remember, Status
from agent.conversation.context import Context
from agent.conversation.draft import Drafter
from agent.conversation.draft_policy import DraftPolicy
from agent.conversation.history import History
from agent.conversation.outbox import Outbox, Output
from agent.conversation.repair import Reuse
from agent.conversation.replies.overlap import volume_under
from agent.conversation.replies.reply import Reply
from agent.conversation.replies.tools import Tools
from agent.conversation.settings import Settings
from agent.conversation.turn import Turn
from agent.conversation.wait.length import longest_ms
from agent.text.asides import is_murmur
from agent.text.chat import Message
from agent.text.questions import answers


class Conversation:
    def __init__(
        self, settings: Settings, language: str = "en", *, can_act: bool = True, reuse: Reuse | None = None
    ) -> None:
        """Without `can_act`, the check lets case and punctuation differ, so more drafts are kept."""
        self.history = History()
        self.context = Context(settings, self.history, can_act, reuse or Reuse())
        self._out = Outbox()
        self._tools = Tools(self._out, self.history)
        self._drafter = Drafter(self._out, self.context)
        self._policy = DraftPolicy(self._out, self.context)
        self.turn = self._answered_turn = Turn(self._out, 1, language)
        self.reply: Reply | None = None
        self._closed = False

    def handle(self, event: events.Event, now_ms: int, heard_ms: int) -> list[Output]:
        """`heard_ms` is how far the microphone's audio has been processed, on the same scale as `now_ms`."""
        self._out.now.set(now_ms)
        self._out.heard.set(heard_ms)
        if not self._closed:
            self._receive(event)
        if not self._closed:
            self._settle()
        return [self._status(), *self._out.drain()]

    def _receive(self, event: events.Event) -> None:
        if isinstance(event, events.Hearing):
            if isinstance(event, events.SpeechStarted) and not self._drafter.guess:
                self._policy.explain_pause(self.turn)
            revised = self.turn.revisions_in(event)
            self.turn.hear(event, over=self.reply.speaker if self.reply else None)
            # Only words take a confirmed turn back, so without them it stays as it was confirmed.
            for turn in self._unanswered_turns() if self.turn.words else [self.turn]:
                turn.revise(revised)
        elif isinstance(event, events.TurnEnded):  # the wait may have passed just before
            (self._answered_turn if self.reply else self.turn).end()
        elif isinstance(event, events.EndEstimated):
            self.turn.wait.receive(event)
        elif isinstance(event, events.Predicted):
            self.turn.forecast.receive(event, self.context.settings)
        elif isinstance(event, events.Result):
            for reply in self._replies():  # each ignores the results of requests that are not its own
                reply.receive(event)
            self._drafter.leftovers.speaker.receive(event)
            if isinstance(event, events.RequestFailed) and event.retry_after_ms is not None:
                self._policy.rest(event.retry_after_ms)
        elif isinstance(event, events.Change):
            self.context.apply(event, self._out)
            self._drafter.leftovers.clear()
        elif isinstance(event, events.ToolFinished):
            self._tools.finish(event)
        elif isinstance(event, events.Closed):
            self._drafter.discard("closed", self.turn)
            self._drafter.leftovers.clear()
            self._finish_reply("closed")
            self._closed = True

    def _settle(self) -> None:
        self.turn.abandon_late_transcripts()
        if self.reply and self.turn.lost_words:  # they may have corrected the turn that is being answered
            self._answered_turn.lost_words = True
        self.turn.forget_noise()
        self._check_deadlines()
        if self.reply and self.turn.words:
            self._interrupt(self.reply)
        self._perform_reply()
        self.turn.forecast.follow("" if self.turn.transcribed else self.turn.words, self.context.settings)
        self._drafter.check(self.turn)
        if self.turn.is_over(self.context):
            self._confirm()
            self._perform_reply()
        if not self._drafter.guess and not self._policy.obstacle(self.turn):
            self._drafter.start(self.turn, ahead=self._policy.is_ahead(self.turn))
        if draft := self._drafter.draft:
            reads = self._tools.reads if self._policy.may_follow_up(self.turn) and not draft.ahead else None
            draft.prepare(reads, with_voice=self.context.settings.mode == "llm-tts")
        self._check_deadlines()  # sets the alarm for requests that have just started

    def _confirm(self) -> None:
        turn = self._answered_turn = self.turn
        self.turn = turn.next()
        self.history.add(Message("user", turn.words))
        if not self._drafter.guess:
            self._policy.explain_pause(turn)
        kept = self._drafter.keep()
        self.reply = kept or Reply(self._out, self._drafter.leftovers)
        end_ms = turn.speech_end_ms or 0
        self._out.log(
            log.TurnConfirmed(turn=turn.number, reply=self.reply.id, text=turn.words, end_ms=end_ms)
        )
        if not kept:
            self.reply.writer.ask(self.history.messages(), earlier=self._drafter.leftovers.earlier)
            if turn.transcript_was_late and self.context.settings.mode != "off":
                self._out.log(log.Notice(kind="late_transcript", ms=self._out.now.ms - end_ms))

    def _perform_reply(self) -> None:
        if reply := self.reply:
            at_once = self._may_go_on(reply)
            reply.speaker.set_volume(volume_under(self.turn.stretches, reply.speaker, self._out, at_once))
            reply.words_were_lost = self._answered_turn.lost_words
            reply.perform(self.history, self._tools, user_may_go_on=bool(self.turn.stretches))
            if reply.is_over:
                self._finish_reply("failed" if reply.failure else "played")

    def _interrupt(self, reply: Reply) -> None:
        """The user has said real words since the turn was confirmed."""
        for stretch in self.turn.stretches:
            stretch.over = None
        if not self._may_go_on(reply):
            self._finish_reply("interrupted")
            return
        self._finish_reply("dropped")
        self.history.take_back_turn()
        self._answered_turn.stretches += self.turn.stretches
        self.turn = self._answered_turn
        self._out.log(log.TurnContinued(turn=self.turn.number))

    def _may_go_on(self, reply: Reply) -> bool:
        """Whether the user's new words would continue the turn that `reply` answers."""
        if self._answered_turn.ended:
            return False
        settings = self._answered_turn.settings_for_wait(self.context.settings)
        if settings.turn_detection != "adaptive" or reply.ran_tool or not reply.closes_turn:
            return not reply.closes_turn
        if is_murmur(self.turn.words) or answers(reply.speaker.sounded, self.turn.words):
            return False  # they answer the reply's question
        # The wait was a guess. Speech that the longest wait would have covered shows that it was wrong.
        stretches = [stretch for stretch in self.turn.stretches if stretch.text] or self.turn.stretches
        start_ms = stretches[0].start_ms if stretches else self._out.heard.ms
        return start_ms <= (self._answered_turn.speech_end_ms or 0) + longest_ms(settings)

    def _finish_reply(self, outcome: log.ReplyOutcome) -> None:
        if self.reply:
            self.reply.finish(self.history, outcome)
            if outcome != "dropped" and self.context.settings.draft_on == "prediction":
                self._out.send(Remember(self._answered_turn.words))
        self.reply = None

    def _check_deadlines(self) -> None:
        self._tools.check_deadlines()
        for reply in self._replies():
            reply.check_deadlines()

    def _unanswered_turns(self) -> list[Turn]:
        return [self._answered_turn, self.turn] if self.reply and self._may_go_on(self.reply) else [self.turn]

    def _replies(self) -> list[Reply]:
        return [reply for reply in (self._drafter.draft, self.reply) if reply]

    def _status(self) -> Status:
        turn, reply = self.turn, self.reply
        return Status(
            settings=self.context.settings,
            tools=self.context.tools,
            history=self.history.messages(),
            last_line=self.history.last_line,
            turn=turn.number,
            words=turn.words,
            stretches=turn.statuses,
            speech_end_ms=turn.speech_end_ms,
            transcribed=turn.transcribed,
            confirmed=() if self._answered_turn is turn else self._answered_turn.statuses,
            may_go_on=bool(reply and self._may_go_on(reply)),
            drafting=bool(self._drafter.draft),
            works_ahead=self._policy.is_ahead(turn) and self._drafter.has_written,
            replying=bool(reply),
            sounding=bool(reply and reply.speaker.started),
            all_requested=bool(reply and reply.written and all(c.request for c in reply.speaker.chunks)),
        )
