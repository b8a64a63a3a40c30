"""When to ask the recogniser about one stretch of speech.

It speculates too. A pause is certain only after 200 ms, so the final transcript is started at the first
sign of one. If the silence lasts, the final is ready in time. If the speech goes on, it is an interim.
"""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from agent.audio.voice_activity import Segment
from agent.conversation import events, log
from agent.conversation.driver import Driver
from agent.engines.protocols import Job, Priority, Recogniser, Speech
from agent.tasks import Tasks, explain

INTERIM_EVERY_FRAMES = 60
EARLY_FINAL_FRAMES = 8  # of silence, which also holds the soft end of the last word


def early_final_holds(stretch: Segment) -> bool:
    """Whether the early final's audio, which ends soon after the voice, has all of the last word."""
    return stretch.true_end_frame <= stretch.end_frame + EARLY_FINAL_FRAMES


@dataclass
class _Request:
    job: Job
    text: str | None = None

    @property
    def early(self) -> bool:
        return self.job.priority is Priority.EARLY_FINAL

    @property
    def final(self) -> bool:
        return self.job.priority is Priority.FINAL


class Transcriber:
    def __init__(
        self, driver: Driver, recogniser: Recogniser, tasks: Tasks, number: int, speech: Speech
    ) -> None:
        self._driver = driver
        self._recogniser = recogniser
        self._tasks = tasks
        self._loop = asyncio.get_running_loop()
        self._number = number
        self._speech = speech  # all but the samples
        self._request: _Request | None = None
        self._asked_at_frame: int | None = None

    def follow(self, stretch: Segment, silent_frames: int) -> None:
        if not getattr(self._recogniser, "gives_interims", False):
            return
        if self._request and self._request.early and not silent_frames:  # the speech went on
            self._request.job.priority = Priority.INTERIM
        since_asked = stretch.end_frame - (self._asked_at_frame or stretch.start_frame)
        if silent_frames == EARLY_FINAL_FRAMES:
            self._ask(stretch, Priority.EARLY_FINAL)
        elif since_asked >= INTERIM_EVERY_FRAMES and self._number not in self._tasks:
            self._ask(stretch, Priority.INTERIM)

    def finish(self, stretch: Segment) -> None:
        request = self._request
        if not request or not request.early or not early_final_holds(stretch):
            self._ask(stretch, Priority.FINAL)
            return
        request.job.priority = Priority.FINAL
        if request.text is not None:
            self._driver.feed(events.Transcript(self._number, request.text, final=True))

    def _ask(self, stretch: Segment, priority: Priority) -> None:
        self._request = _Request(Job(priority, self._trace, owner=self._driver))
        self._asked_at_frame = stretch.end_frame
        # Half of an "uh-huh" could pass for a word, and interrupt the agent.
        too_short = stretch.end_frame - stretch.start_frame < INTERIM_EVERY_FRAMES
        speech = replace(self._speech, samples=stretch.samples)
        self._tasks.start(self._number, self._transcribe(self._request, speech, only_if_final=too_short))

    def _trace(self, kind: str, details: dict[str, Any]) -> None:
        trace = log.Trace(request=None, stretch=self._number, kind=kind, details=details)
        self._loop.call_soon_threadsafe(self._driver.emit, trace)

    async def _transcribe(self, request: _Request, speech: Speech, *, only_if_final: bool) -> None:
        try:
            request.text = await self._recogniser.transcribe(speech, request.job)
        except Exception as error:
            if request.final:
                self._driver.feed(events.TranscriptFailed(self._number, explain(error, "recogniser")))
            request.job.priority = (
                Priority.INTERIM
            )  # so a new final is asked for, which reports its own failure
            return
        self._speech = replace(self._speech, last_interim=request.text)
        if request.final or not only_if_final:
            self._driver.feed(events.Transcript(self._number, request.text, request.final))
