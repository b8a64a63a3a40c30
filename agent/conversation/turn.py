"""What the user has said so far, and whether they have finished."""

from dataclasses import replace
from math import inf

from agent.conversation import log
from agent.conversation.commands import AbandonTranscript, ReadAhead, StretchStatus
from agent.conversation.context import Context
from agent.conversation.events import (
    Corrected,
    Hearing,
    SpeechEnded,
    SpeechStarted,
    Transcript,
    TranscriptFailed,
)
from agent.conversation.outbox import Outbox
from agent.conversation.prediction import Forecast
from agent.conversation.replies.overlap import Stretch, aside_in
from agent.conversation.replies.speaker import Speaker
from agent.conversation.settings import Settings
from agent.conversation.wait.length import Wait
from agent.errors import Phrase
from agent.text.words import has_words, join

FINAL_DEADLINE_MS = 3000
# A recogniser needs longer for more audio. Between these lengths of speech, the deadline grows by half of it.
SHORT_SPEECH_MS, LONG_SPEECH_MS = 4000, 30_000
NO_TRANSCRIPT = Phrase("The recogniser gave no transcript in time. Please say that again.")
NO_WORDS = Phrase("Speech was heard, but no words were recognised. Please say that again.")


class Turn:
    def __init__(self, out: Outbox, number: int, language: str) -> None:
        self.number = number
        self.stretches: list[Stretch] = []
        self.drafts = 0
        self.lost_words = False  # the recogniser failed on a stretch, or found no words in its speech
        self.transcript_was_late = False  # the wait passed before it came
        self.ended = False  # by the user, so that no wait applies and no later words continue it
        self._for_next_turn: list[Stretch] = []
        self.forecast = Forecast(out, number)
        self._out = out
        self._language = language
        self.wait = Wait(out, number)

    @property
    def words(self) -> str:
        return join((stretch.text for stretch in self.stretches), self._language)

    @property
    def statuses(self) -> tuple[StretchStatus, ...]:
        return tuple(StretchStatus(s.id, s.text, s.revised, bool(s.over)) for s in self.stretches)

    @property
    def expected_words(self) -> str:
        """What a draft is made for."""
        return self.forecast.prediction.text if self.forecast.prediction else self.words

    @property
    def transcribed(self) -> bool:
        """The user is silent, and all of their speech has its final transcript."""
        return all(stretch.final and stretch.end_ms is not None for stretch in self.stretches)

    @property
    def speech_end_ms(self) -> int | None:
        """The end of the last sound that had words, or may yet have."""
        return last.end_ms if (last := self._last_to_end) else None

    @property
    def _last_to_end(self) -> Stretch | None:
        """Speech and typing can overlap, so it need not be the last to start."""
        latest_first = [stretch for stretch in reversed(self.stretches) if stretch.text or not stretch.final]
        return max(latest_first, key=lambda s: inf if s.end_ms is None else s.end_ms, default=None)

    def settings_for_wait(self, settings: Settings) -> Settings:
        last = self._last_to_end
        if self.ended:
            waited_ms = max(0, self._out.now.ms - (self.speech_end_ms or 0))
            return replace(settings, turn_detection="silence", wait_ms=waited_ms)
        return settings.after_typing() if last and last.typed else settings

    def end(self) -> None:
        """Sound that has no transcript yet, such as that of the keys, must not hold a typed turn up."""
        if any(stretch.typed and stretch.final and stretch.text for stretch in self.stretches):
            self.ended = True
            self._for_next_turn = [s for s in self.stretches if not s.final or s.end_ms is None]
            self.stretches = [s for s in self.stretches if s not in self._for_next_turn]

    def next(self) -> "Turn":
        turn = Turn(self._out, self.number + 1, self._language)
        turn.stretches, self._for_next_turn = self._for_next_turn, []
        return turn

    def hear(self, event: Hearing, over: Speaker | None) -> None:
        stretch = next((stretch for stretch in self.stretches if stretch.id == event.stretch), None)
        match event:
            case SpeechStarted() if not stretch:
                self.stretches.append(Stretch(event.stretch, event.at_ms, over, typed=event.typed))
                typed = event.typed or None
                self._out.log(log.SpeechStarted(stretch=event.stretch, at_ms=event.at_ms, typed=typed))
                self._out.send(ReadAhead())
            case SpeechEnded() if stretch and stretch.end_ms is None:
                stretch.end_ms = event.at_ms
                self._out.log(log.SpeechEnded(stretch=event.stretch, at_ms=event.at_ms))
            case Transcript(final=True, missed=True) if stretch and not stretch.final:
                self._out.log(log.Error(message=NO_WORDS))
                self._lose(stretch)
            case Transcript() if stretch and not stretch.final:
                self._transcribe(stretch, event.text, event.final)
            case Corrected() if stretch and stretch.final:
                self._transcribe(stretch, event.text, final=True)
            case TranscriptFailed() if stretch and not stretch.final:
                self._out.log(log.Error(message=event.message))
                self._do_without_final(stretch)

    def revisions_in(self, event: Hearing) -> dict[int, str]:
        """The new words for earlier stretches. A transcript that is no longer awaited has none."""
        awaited = any(stretch.id == event.stretch and not stretch.final for stretch in self.stretches)
        return dict(event.revised) if awaited and isinstance(event, Transcript) else {}

    def revise(self, words: dict[int, str]) -> None:
        for stretch in self.stretches:
            if stretch.final and (text := words.get(stretch.id, stretch.text)) != stretch.text:
                stretch.text, stretch.revised = text, True
                self._out.log(log.Transcript(stretch=stretch.id, text=text, final=True, aside=None))

    def abandon_late_transcripts(self) -> None:
        for stretch in self.stretches:
            awaited = not stretch.final and stretch.end_ms is not None
            if awaited and self._out.now.reached(self._deadline_ms(stretch)):
                self._out.send(AbandonTranscript(stretch.id))
                if not stretch.text:
                    self._out.log(log.Error(message=NO_TRANSCRIPT))
                self._do_without_final(stretch)

    def forget_noise(self) -> None:
        kept = [s for s in self.stretches if s.text or not s.final or s.end_ms is None]
        self.stretches = [s for s in self.stretches if s in kept or (kept and s.revised)]
        if not self.stretches:
            self.drafts, self.lost_words = 0, False

    def is_over(self, context: Context) -> bool:
        words = self.words if self.transcribed else None
        passed = self.wait.has_passed(
            self.speech_end_ms, words, self.settings_for_wait(context.settings), context
        )
        if not self.transcribed:
            self.transcript_was_late = passed
        return self.ended or (passed and self.transcribed)

    def _deadline_ms(self, stretch: Stretch) -> int:
        """The earlier stretches count too, since the recogniser may hear them again."""
        speech_ms = sum(s.end_ms - s.start_ms for s in self.stretches if s.id <= stretch.id and s.end_ms)
        extra_ms = max(0, min(speech_ms, LONG_SPEECH_MS) - SHORT_SPEECH_MS) // 2
        return (stretch.end_ms or 0) + FINAL_DEADLINE_MS + extra_ms

    def _do_without_final(self, stretch: Stretch) -> None:
        if stretch.text:
            self._transcribe(stretch, stretch.text, final=True)
        else:
            self._lose(stretch)

    def _lose(self, stretch: Stretch) -> None:
        self.lost_words = True
        self._transcribe(stretch, "", final=True, aside="lost")

    def _transcribe(self, stretch: Stretch, text: str, final: bool, aside: str | None = None) -> None:
        aside = aside or aside_in(text, stretch, final)
        stretch.text = text.strip() if has_words(text) and not aside else ""
        stretch.final = final
        self._out.log(log.Transcript(stretch=stretch.id, text=text, final=final, aside=aside))
        self._out.send(ReadAhead())
