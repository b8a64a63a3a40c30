"""Hears a recording once with the real engines, and notes what the machine would be told."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from rich.console import Console
from rich.progress import track

from agent.audio.pcm import HEARING_RATE, Samples, to_pcm
from agent.audio.voice_activity import FRAME_MS, FRAME_SAMPLES
from agent.conversation import commands, events
from agent.conversation.driver import Driver
from agent.conversation.settings import Settings
from agent.engines.protocols import EndDetector, Engines, Job, Speech
from agent.engines.selection import DETECTOR, Selection
from agent.errors import AgentError
from agent.live.end_estimate import gather_signs
from agent.live.listener import Listener
from agent.live.pool import EnginePool
from agent.personas.assistant import PERSONA
from agent.text.chat import Message
from agent.text.cues import left_open
from benchmarks.manifest import Clip

_ROOM = np.random.default_rng(0).normal(0, 10 / 32768, HEARING_RATE).astype(np.float32)  # after the clip


@dataclass
class Hearing:
    """One recording, as one turn."""

    name: str
    speech_end_ms: int = 0
    timed_events: list[tuple[int, events.Hearing]] = field(default_factory=list)
    pauses: list[tuple[int, events.EndEstimated]] = field(default_factory=list)  # by the end of the speech
    own_detector: str = ""  # its name, if the user's own gave the estimates


async def hear_all(clips: Sequence[Clip], language: str = "en") -> list[Hearing]:
    engines = await EnginePool().engines(Selection(language))
    detector = engines.end_detector or (await engines.load_detector() if engines.load_detector else None)
    shown = track(clips, "Hearing", console=Console(stderr=True))
    return [await hear(clip, engines, detector, language) for clip in shown]


async def hear(clip: Clip, engines: Engines, detector: EndDetector | None, language: str = "en") -> Hearing:
    return await _Hearer(engines, detector, language).hear(clip)


class _FinalsOnly:
    """The clock stands still while the recogniser works, so interims would only cost time."""

    def __init__(self, engines: Engines) -> None:
        self._recogniser = engines.recogniser
        self.context_seconds = getattr(engines.recogniser, "context_seconds", 0)

    async def transcribe(self, speech: Speech, job: Job) -> str:
        return await self._recogniser.transcribe(speech, job)


class _Hearer(Driver):
    def __init__(self, engines: Engines, detector: EndDetector | None, language: str) -> None:
        never_ending = Settings(mode="off", turn_detection="silence", wait_ms=10**9)
        super().__init__(never_ending, language, lambda entry: None)
        self._engines, self._detector = engines, detector
        self._listener = Listener(self, _FinalsOnly(engines), PERSONA.words_to_expect(language), lambda: None)
        self._hearing = Hearing("", own_detector=engines.names.get(DETECTOR, ""))
        self._failure = ""  # of the recogniser
        self._now_ms = self._judged_ms = 0

    def now_ms(self) -> int:
        return self._now_ms

    heard_ms = now_ms

    def obey(self, command: commands.Command) -> None:
        pass

    def feed(self, event: events.Event) -> None:
        if isinstance(event, events.TranscriptFailed):
            self._failure = event.message
        if isinstance(event, events.Hearing):
            # A wait stops at the first sound that may be speech, before it is certain.
            at_ms = self._judged_ms if isinstance(event, events.SpeechStarted) else self._now_ms
            self._hearing.timed_events.append((at_ms, event))
        super().feed(event)

    async def hear(self, clip: Clip) -> Hearing:
        samples: Samples = np.concatenate([clip.samples, _ROOM])
        hearing, words = self._hearing, ""
        for start in range(0, len(samples), FRAME_SAMPLES):
            self._judged_ms = self._listener.heard_ms
            self._now_ms += FRAME_MS
            self._listener.hear(to_pcm(samples[start : start + FRAME_SAMPLES]))
            await self._listener.tasks.wait()
            if (turn := self.status).transcribed and turn.speech_end_ms and turn.words != words:
                words = turn.words
                hearing.pauses.append((turn.speech_end_ms, await self._estimate(words)))
        if self._failure:  # the figures would be those of a broken engine
            raise AgentError(f"{clip.name}: {self._failure}")
        hearing.name = clip.name
        hearing.speech_end_ms = round(1000 * (clip.speech_end_s or 0)) or self.status.speech_end_ms or 0
        return hearing

    async def _estimate(self, words: str) -> events.EndEstimated:
        chat = PERSONA.chat(self.language, (Message("user", left_open(words)),))
        turn, job = self._listener.turn_so_far(chat), Job()
        if not self._engines.end_detector:
            return await gather_signs(words, turn, self._engines, self._detector, job)
        # The user's own is asked at every pause, because `words` and `eager` use it too.
        answer = await self._engines.end_detector.estimate_end(turn, job)
        return replace(await gather_signs(words, turn, self._engines, None, job), detector=answer)
