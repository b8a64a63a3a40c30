"""Follows the turns: which draft is open, what becomes of it, and which reply answers which turn."""

from collections.abc import Mapping
from typing import Any

from specdemo_observer.pipecat.log import Log
from specdemo_observer.pipecat.reply import Reply, Request
from specdemo_observer.pipecat.speech import Speech


class Conversation:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.speech = Speech(log)
        self.draft: Reply | None = None
        self.reply: Reply | None = None  # to the last confirmed turn. A greeting has none, and is left out
        self._drafted: Reply | None = None  # the latest draft, whatever became of it
        self._drafted_words = ""
        self._speaker: Reply | None = None  # an earlier one than `reply`, if it could not be interrupted
        self._wordless = False  # Pipecat has ended a turn that had no words
        self._calls: dict[str, tuple[int, Reply]] = {}

    def transcribe(self, text: str, *, final: bool, committed: bool) -> None:
        unanswered = self.reply is not None and not self.reply.heard
        self.speech.transcribe(text, final=final, committed=committed, may_be_late=unanswered)

    def start_draft(self, words: str) -> None:
        self.discard_draft()
        self.draft = self._drafted = Reply(self._log, self.speech.turn)
        self._drafted_words = self.speech.words
        self._log.recording.describe(settings={"mode": "llm"})
        self._log.add("draft_started", reply=self.draft.id, turn=self.draft.turn, text=words)

    def discard_draft(self, reason: str | None = None) -> None:
        """Pipecat gives no reason. `words_changed` also covers a user who has only begun to go on."""
        if draft := self.draft:
            self.draft, words = None, self.speech.words
            reason = reason or ("words_changed" if words != self._drafted_words else "unknown")
            draft.end_request("cancelled")
            self._log.add("draft_discarded", reply=draft.id, reason=reason, words=words, inferred=True)

    def end_turn(self, words: str = "") -> None:
        """A turn with no words may be a cough. It counts only if the agent answers it."""
        if self.speech.words or self.draft:
            self._confirm(words)
        else:
            self._wordless = bool(self.speech.in_turn)

    def begin_turn(self) -> None:
        self._wordless, self.speech.began_ms = False, self._log.now_ms

    def interrupt(self) -> None:
        self.discard_draft()
        self._finish_speaker("interrupted")
        if reply := self.reply:
            next_turn_begun = self._drafted is not None and self._drafted.turn > reply.turn
            goes_on = reply.busy and not (reply.heard or reply.acted or next_turn_begun or self.speech.full)
            reply.finish("dropped" if goes_on else "interrupted")
            self.reply = None
            if goes_on:
                self.speech.reopen()
                self._log.add("turn_continued", turn=reply.turn, inferred=True)

    def ask(self, *, speculation: bool) -> tuple[Reply, Request] | None:
        reply = self._drafted if speculation else self.answering()
        if not reply:
            return None
        request = reply.ask(hidden=speculation and reply is not self.reply)
        if reply not in (self.draft, self.reply):  # the discard overtook the request
            reply.end_request("cancelled")
        return reply, request

    def answering(self) -> Reply | None:
        """The reply that the agent's work belongs to."""
        if self._wordless:
            self._confirm("", inferred=True)
        return self.reply

    def speaking(self) -> Reply | None:
        return self._speaker or self.reply

    def stop_sound(self) -> None:
        if reply := self.speaking():
            reply.stop_sound()
        self._finish_speaker("played")

    def propose_call(self, key: str, name: str, arguments: Mapping[str, Any]) -> None:
        if reply := self.answering():
            call = self._log.new_id()
            self._calls[key], reply.acted = (call, reply), True
            reply.calls.add(call)
            self._log.add(
                "tool_proposed", call=call, reply=reply.id, name=name, arguments=dict(arguments), held=False
            )

    def follow_call(self, key: str, kind: str, **fields: Any) -> None:
        """A call can outlast its reply."""
        if key in self._calls:
            call, reply = self._calls[key]
            self._log.add(kind, call=call, **fields)
            if kind != "tool_started":
                reply.calls.discard(self._calls.pop(key)[0])

    def close(self) -> None:
        self.discard_draft("closed")
        self._finish_speaker("closed")
        if self.reply:
            self.reply.finish("closed")
        self.reply = None
        self.speech.end(self._log.now_ms, inferred=True)

    def _confirm(self, words: str, *, inferred: bool = False) -> None:
        self._wordless = False
        if not self.speech.in_turn:
            return
        if self.reply and self.reply.sounding:
            self._speaker = self.reply
        elif self.reply:
            self.reply.finish("interrupted")
        words, turn = words or self.speech.words, self.speech.turn
        end_ms, guessed_end = self.speech.confirm()
        inferred |= guessed_end
        self.reply = self.draft or Reply(self._log, turn)
        if self.draft:
            self.draft.keep()
        elif not self._drafted:
            self._log.recording.describe(settings={"mode": "off"})
        self.draft = None
        self._log.add(
            "turn_confirmed", turn=turn, reply=self.reply.id, text=words, end_ms=end_ms, inferred=inferred
        )

    def _finish_speaker(self, outcome: str) -> None:
        if self._speaker:
            self._speaker.finish(outcome)
        self._speaker = None
