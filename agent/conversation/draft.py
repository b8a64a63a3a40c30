"""Speculation: guess that the turn is over, keep the reply hidden, check it, keep or discard it."""

from dataclasses import dataclass

from agent.conversation import log
from agent.conversation.context import Context, Revision
from agent.conversation.outbox import Outbox
from agent.conversation.repair import Leftovers
from agent.conversation.replies.reply import Reply
from agent.conversation.turn import Turn
from agent.text.chat import Message
from agent.text.words import same_text, same_words


@dataclass(frozen=True)
class Guess:
    """What a draft was made from."""

    words: str
    revision: Revision
    can_act: bool = False  # then every comma counts: "No, cancel it" is not "No cancel it"
    ahead: bool = False  # then any change counts: a repair is cheap, and gives just the plain reply

    def fault(self, words: str, revision: Revision) -> str | None:
        """The check: why a draft made from this guess is the wrong reply now, or None if it is right."""
        same = str.__eq__ if self.ahead else same_text if self.can_act else same_words
        if not same(self.words, words):
            return "words_changed"
        return next((f"{name}_changed" for name in revision if revision[name] != self.revision[name]), None)


class Drafter:
    def __init__(self, out: Outbox, context: Context) -> None:
        self.draft: Reply | None = None
        self.guess: Guess | None = None  # stays after a draft fails, so that it is not tried again
        self.leftovers = Leftovers(out, context.reuse)
        self._out = out
        self._context = context

    @property
    def has_written(self) -> bool:
        return bool(self.draft and (self.draft.writer.text or self.draft.writer.calls))

    def start(self, turn: Turn, *, ahead: bool = False) -> None:
        turn.drafts += not ahead
        words, left = turn.expected_words, self.leftovers
        self.guess = Guess(words, self._context.revision, self._context.can_act, ahead)
        self.draft = Reply(self._out, left, ahead=ahead)
        prediction = turn.forecast.described()
        self._out.log(
            log.DraftStarted(
                reply=self.draft.id,
                turn=turn.number,
                text=words,
                prediction=prediction,
                ahead=ahead or None,
                repairs=left.draft,
            )
        )
        messages = (*self._context.history.messages(), Message("user", words))
        self.draft.writer.ask(
            messages, hidden=True, predicted=bool(prediction), ahead=ahead, earlier=left.earlier
        )

    def check(self, turn: Turn) -> None:
        words = turn.expected_words
        if self.guess and (fault := self.guess.fault(words, self._context.revision)):
            self.guess = None
            self.discard(fault, turn)
        elif self.draft and self.draft.failure:
            self.discard("failed", turn)
        elif self.draft and self.draft.ahead and turn.transcribed:  # the interim had the final words
            turn.drafts += 1
            self.draft.promote(hidden=True)
            self._out.log(log.DraftPromoted(reply=self.draft.id))

    def discard(self, reason: str, turn: Turn) -> None:
        if draft := self.draft:
            if reason == "words_changed":
                self.leftovers.keep(draft.id, draft.writer, draft.speaker)
            draft.stop()
            self._out.log(log.DraftDiscarded(reply=draft.id, reason=reason, words=turn.words))
        self.draft = None

    def keep(self) -> Reply | None:
        """Hand over the draft that has passed the check, if there is one."""
        draft, self.draft, self.guess = self.draft, None, None
        if draft:
            draft.promote()
            self._out.log(log.DraftKept(reply=draft.id))
        return draft
