"""When to ask the recogniser about one stretch of speech.

It speculates too. A pause is certain only after 130 ms, so the final transcript is started at the first
sign of one. If the silence lasts, the final is ready in time. If the speech goes on, it is an interim.

A recogniser with `context_seconds` hears the stretch after the earlier ones of its turn: see turn_audio.py.
"""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agent.audio.pcm import Samples
from agent.audio.voice_activity import Segment
from agent.conversation import events, log
from agent.conversation.driver import Driver
from agent.engines.hallucinations import Voicing, voicing_of
from agent.engines.protocols import Job, Priority, Recogniser, Speech
from agent.errors import Phrase
from agent.live.turn_audio import StretchAudio, TurnAudio, divide, notes_after
from agent.tasks import Tasks, explain
from agent.text.words import has_words, join

INTERIM_EVERY_FRAMES = 60
# For work ahead. Whisper mostly knows the last word 200 ms before it ends, and an interim should catch that.
AHEAD_EVERY_FRAMES = 20
EARLY_FINAL_FRAMES = 4  # after the last sound, however faint
_A_SYLLABLE_OR_MORE = (Voicing.MUFFLED, Voicing.CLEAR)


@dataclass
class _Request:
    job: Job
    end_frame: int  # of the last sound that it has
    transcript: events.Transcript | None = None

    @property
    def early(self) -> bool:
        return self.job.priority is Priority.EARLY_FINAL

    @property
    def final(self) -> bool:
        return self.job.priority is Priority.FINAL


class Transcriber:
    def __init__(
        self,
        driver: Driver,
        recogniser: Recogniser,
        tasks: Tasks,
        number: int,
        speech: Speech,
        turn: TurnAudio | None = None,
    ) -> None:
        self._driver = driver
        self._recogniser = recogniser
        self._tasks = tasks
        self._loop = asyncio.get_running_loop()
        self._number = number
        self._speech = speech  # all but the samples
        self._turn = turn
        self._earlier = turn.earlier(number) if turn else []
        self._window: Speech | None = None  # like `_speech`, for the earlier stretches and this one together
        self._earlier_words: list[str] | None = None  # before this stretch revised them
        self._audio: StretchAudio | None = None  # once the stretch has ended
        self._window_notes = {} if self._earlier else speech.notes
        self._request: _Request | None = None
        self._asked_at_frame: int | None = None

    def follow(self, stretch: Segment, silent_frames: int) -> None:
        if not getattr(self._recogniser, "gives_interims", False):
            return
        if self._request and self._request.early and not silent_frames:  # the speech went on
            self._request.job.priority = Priority.INTERIM
        since_asked = stretch.end_frame - (self._asked_at_frame or stretch.start_frame)
        is_crowded = self._request and self._request.job.crowded  # then no work is done ahead
        every = (
            AHEAD_EVERY_FRAMES if self._driver.status.works_ahead and not is_crowded else INTERIM_EVERY_FRAMES
        )
        if silent_frames == EARLY_FINAL_FRAMES:
            self._ask(stretch, Priority.EARLY_FINAL)
        elif since_asked >= every and self._number not in self._tasks:
            self._ask(stretch, Priority.INTERIM)

    def finish(self, stretch: Segment) -> None:
        if self._turn:
            self._audio = self._turn.keep(self._number, stretch.samples, self._earlier, self._window_notes)
        request = self._request
        if not request or not request.early or stretch.true_end_frame > request.end_frame:
            self._ask(stretch, Priority.FINAL)
            return
        request.job.priority = Priority.FINAL
        if request.transcript:
            self._driver.feed(replace(request.transcript, final=True))
            self._mark_transcribed()

    def _ask(self, stretch: Segment, priority: Priority) -> None:
        self._request = _Request(Job(priority, self._trace, owner=self._driver), stretch.true_end_frame)
        self._asked_at_frame = stretch.end_frame
        # Half of an "uh-huh" could pass for a word, and interrupt the agent.
        too_short = stretch.end_frame - stretch.start_frame < INTERIM_EVERY_FRAMES
        work = self._transcribe(self._request, stretch.samples, only_if_final=too_short)
        self._tasks.start(self._number, work)

    def _trace(self, kind: str, details: dict[str, Any]) -> None:
        trace = log.Trace(request=None, stretch=self._number, kind=kind, details=details)
        self._loop.call_soon_threadsafe(self._driver.emit, trace)

    def _mark_transcribed(self) -> None:
        if self._audio:
            self._audio.transcribed.set()

    async def _transcribe(self, request: _Request, samples: Samples, *, only_if_final: bool) -> None:
        try:
            *earlier, text = await self._recognise(samples, request.job)
            missed = not has_words(text) and await asyncio.to_thread(voicing_of, samples) is Voicing.CLEAR
        except Exception as error:
            if request.final:
                self._driver.feed(events.TranscriptFailed(self._number, explain(error, Phrase("recogniser"))))
            else:  # so that a new final is asked for, which reports its own failure
                request.job.priority = Priority.INTERIM
        else:
            revised = tuple(zip((audio.stretch for audio in self._earlier), earlier, strict=False))
            request.transcript = events.Transcript(self._number, text, request.final, revised, missed)
            if request.final or not only_if_final:
                self._driver.feed(request.transcript)
        finally:
            if request.final:  # also if it was cancelled for being late
                self._mark_transcribed()

    async def _recognise(self, samples: Samples, job: Job) -> list[str]:
        """The words of the earlier stretches, then those of this one."""
        # A local recogniser serves earlier finals first anyway. A hosted one can work on both at once.
        if getattr(self._recogniser, "gives_interims", False):
            await self._wait_for_earlier_words()
        if not self._earlier:
            return [await self._recognise_alone(samples, job)]
        text, earlier = await self._recognise_window(samples, job), await self._wait_for_earlier_words()
        voiced = await asyncio.to_thread(voicing_of, samples) in _A_SYLLABLE_OR_MORE
        if divided := divide(text, earlier, voiced=voiced):
            return divided
        alone = await self._recognise_alone(samples, job)
        # Giving the earlier words again undoes what an interim revised.
        return divide(text, earlier, alone, voiced=bool(alone)) or [*earlier, alone]

    async def _recognise_alone(self, samples: Samples, job: Job) -> str:
        text = await self._recogniser.transcribe(replace(self._speech, samples=samples), job)
        self._speech = replace(self._speech, last_interim=text)
        return text

    async def _recognise_window(self, samples: Samples, job: Job) -> str:
        if not self._window:
            self._window_notes.update(notes_after(self._earlier))
            self._window = replace(
                self._speech,
                last_interim=join(self._words_of_earlier(), self._speech.language),
                notes=self._window_notes,
                stretch_start=sum(len(audio.samples) for audio in self._earlier),
            )
        samples = np.concatenate([*(audio.samples for audio in self._earlier), samples])
        text = await self._recogniser.transcribe(replace(self._window, samples=samples), job)
        self._window = replace(self._window, last_interim=text)
        return text

    async def _wait_for_earlier_words(self) -> list[str]:
        if self._earlier_words is None:
            for audio in self._earlier:
                await audio.transcribed.wait()
            if not self._window:  # some may have turned out to be noise
                known = ((audio, self._driver.status.stretch(audio.stretch)) for audio in self._earlier)
                self._earlier = [audio for audio, stretch in known if stretch.text or stretch.revised]
            self._earlier_words = self._words_of_earlier()
        return self._earlier_words

    def _words_of_earlier(self) -> list[str]:
        return [self._driver.status.stretch(audio.stretch).text for audio in self._earlier]
