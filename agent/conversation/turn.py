"""What the user has said so far, and whether they have finished."""

from agent.conversation import log
from agent.conversation.commands import AbandonTranscript, ReadAhead
from agent.conversation.events import (
    Corrected,
    Hearing,
    SpeechEnded,
    SpeechStarted,
    Transcript,
    TranscriptFailed,
)
from agent.conversation.outbox import Outbox
from agent.conversation.replies.overlap import Stretch, aside_in
from agent.conversation.replies.speaker import Speaker
from agent.conversation.settings import Settings
from agent.conversation.wait import Wait
from agent.text.words import has_words, join

FINAL_DEADLINE_MS = 3000
NO_TRANSCRIPT = "The recogniser gave no transcript within 3 s. Please say that again."


class Turn:
    def __init__(self, out: Outbox, number: int, language: str) -> None:
        self.number = number
        self.stretches: list[Stretch] = []
        self.drafts = 0
        self.lost_words = False  # the recogniser failed on a stretch before it gave any words
        self.transcript_was_late = False  # the wait passed before it came
        self._out = out
        self._language = language
        self.wait = Wait(out, number)

    @property
    def words(self) -> str:
        return join((stretch.text for stretch in self.stretches), self._language)

    @property
    def transcribed(self) -> bool:
        """The user is silent, and all of their speech has its final transcript."""
        return all(stretch.final and stretch.end_ms is not None for stretch in self.stretches)

    @property
    def speech_end_ms(self) -> int | None:
        """The end of the last sound that had words, or may yet have."""
        ends = [stretch.end_ms for stretch in self.stretches if stretch.text or not stretch.final]
        return ends[-1] if ends else None

    def hear(self, event: Hearing, over: Speaker | None) -> None:
        stretch = next((stretch for stretch in self.stretches if stretch.id == event.stretch), None)
        match event:
            case SpeechStarted() if not stretch:
                self.stretches.append(Stretch(event.stretch, event.at_ms, over))
                self._out.log(log.SpeechStarted(stretch=event.stretch, at_ms=event.at_ms))
                self._out.send(ReadAhead())
            case SpeechEnded() if stretch and stretch.end_ms is None:
                stretch.end_ms = event.at_ms
                self._out.log(log.SpeechEnded(stretch=event.stretch, at_ms=event.at_ms))
            case Transcript() if stretch and not stretch.final:
                self._transcribe(stretch, event.text, event.final)
            case Corrected() if stretch and stretch.final:
                self._transcribe(stretch, event.text, final=True)
            case TranscriptFailed() if stretch and not stretch.final:
                self._out.log(log.Error(message=event.message))
                self._do_without_final(stretch)

    def abandon_late_transcripts(self) -> None:
        for stretch in self.stretches:
            awaited = not stretch.final and stretch.end_ms is not None
            if awaited and self._out.now.reached((stretch.end_ms or 0) + FINAL_DEADLINE_MS):
                self._out.send(AbandonTranscript(stretch.id))
                if not stretch.text:
                    self._out.log(log.Error(message=NO_TRANSCRIPT))
                self._do_without_final(stretch)

    def forget_noise(self) -> None:
        self.stretches = [s for s in self.stretches if s.text or not s.final or s.end_ms is None]
        if not self.stretches:
            self.drafts, self.lost_words = 0, False

    def is_over(self, settings: Settings) -> bool:
        words = self.words if self.transcribed else None
        passed = self.wait.has_passed(self.speech_end_ms, words, settings)
        if not self.transcribed:
            self.transcript_was_late = passed
        return passed and self.transcribed

    def _do_without_final(self, stretch: Stretch) -> None:
        self.lost_words |= not stretch.text
        self._transcribe(stretch, stretch.text, final=True)

    def _transcribe(self, stretch: Stretch, text: str, final: bool) -> None:
        aside = aside_in(text, stretch, final)
        stretch.text = text.strip() if has_words(text) and not aside else ""
        stretch.final = final
        self._out.log(log.Transcript(stretch=stretch.id, text=text, final=final, aside=aside))
        self._out.send(ReadAhead())
