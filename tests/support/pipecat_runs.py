"""Real Pipecat pipelines, and the observer's files of them."""

import asyncio
import random
from dataclasses import dataclass

import pytest
from pipecat.clocks.system_clock import SystemClock
from pipecat.frames import frames
from pipecat.observers.base_observer import FrameProcessed, FramePushed
from pipecat.processors.frame_processor import FrameDirection
from specdemo_observer.pipecat import Observer

from agent.recordings.file import read_recording
from benchmarks.peers.pipecat_engines import Detector, Model, Speaker, Voice
from benchmarks.peers.pipecat_session import running, turn_taking
from benchmarks.peers.script import FRAME_MS, Delays, Performance
from tests.support.observed_run import ObservedRun

WAIT_MS = 800


class TimedDetector(Detector):
    """Notes when it got each frame. On a busy machine, that is later than the script says."""

    def __init__(self, show, stop_secs):
        super().__init__(stop_secs)
        self._show, self._got_ms = show, []

    async def analyze_audio(self, buffer):
        state = await super().analyze_audio(buffer)
        self._got_ms.append(self._show.now_ms())
        return state

    def end_ms(self, said):
        silence_ms = round(1000 * self.params.stop_secs)
        return self._got_ms[(said.until_ms + silence_ms) // FRAME_MS - 1] - silence_ms


@dataclass
class Run(ObservedRun):
    detector: TimedDetector

    def figures(self, turn=1):
        return [figures for figures in self.all("ledger", "turn") if figures["turn"] == turn][-1]

    def true_gap(self, said=-1, reply=-1):
        heard_ms = list(self.show.first_heard.values())[reply]
        return pytest.approx(heard_ms - self.detector.end_ms(self.show.user[said]), abs=30)


async def play(path, *user, mode="llm", wait_ms=WAIT_MS, delays, stop_secs=0.2, words=True, **options):
    show, observer = Performance(user, delays), Observer(path, words=words)
    recogniser, turns = turn_taking(show, wait_ms, mode)
    turns.vad_analyzer = TimedDetector(show, stop_secs) if stop_secs else None
    async with running(show, recogniser, turns, observers=[observer], **options) as worker:
        played = asyncio.Event()
        worker.add_reached_upstream_filter((frames.BotStoppedSpeakingFrame,))
        worker.add_event_handler(
            "on_frame_reached_upstream", lambda *_: show.answered.is_set() and played.set()
        )
        async with asyncio.timeout(20):
            await played.wait()
            await show.until(user[-1].until_ms + 1000 * (stop_secs or 0) + 100)
            await worker.stop_when_done()
            await worker.wait()
    events = read_recording(observer.path.read_bytes()).events
    return Run(show, events, turns.vad_analyzer)


async def push_at_random(path, seed):
    chance, show = random.Random(seed), Performance([], Delays())
    model, voice, speaker = Model(show), Voice(show), Speaker(show)
    call = {"function_name": "look", "tool_call_id": "1"}
    pushes = [
        *((speaker, kind) for kind in (frames.BotStartedSpeakingFrame, frames.BotStoppedSpeakingFrame)),
        *((voice, kind) for kind in (frames.TTSStartedFrame, frames.TTSStoppedFrame)),
        *((speaker, kind) for kind in (frames.UserStartedSpeakingFrame, frames.UserStoppedSpeakingFrame)),
        *(
            (speaker, kind)
            for kind in (frames.VADUserStartedSpeakingFrame, frames.VADUserStoppedSpeakingFrame)
        ),
        *((source, frames.UserTurnResponseCancelFrame) for source in (model, speaker)),
        *((source, lambda: frames.ErrorFrame("No")) for source in (model, voice)),
        (speaker, frames.InterruptionFrame),
        (speaker, lambda: frames.TranscriptionFrame(chance.choice(["", "好的。", "la " * 2000]), "", "")),
        (speaker, lambda: frames.InterimTranscriptionFrame("one two", "", "")),
        (speaker, lambda: frames.EagerTranscriptionFrame("one two three", "", "")),
        (speaker, lambda: frames.LLMContextUserTurnFrame("one", "", speculation=chance.random() < 0.5)),
        (model, lambda: frames.LLMContextFrame(None, speculation=chance.random() < 0.5)),
        (model, lambda: frames.LLMTextFrame("Yes.")),
        (model, frames.LLMFullResponseEndFrame),
        (
            model,
            lambda: frames.FunctionCallsStartedFrame([frames.FunctionCallFromLLM("look", "1", {}, None)]),
        ),
        (model, lambda: frames.FunctionCallInProgressFrame(**call, arguments={})),
        (model, lambda: frames.FunctionCallResultFrame(**call, arguments={}, result={"at": object()})),
        (model, lambda: frames.FunctionCallCancelFrame(**call)),
        (voice, lambda: frames.AggregatedTextFrame("Yes.", "sentence")),
        (voice, lambda: frames.TTSAudioRawFrame(b"\0\0", 16_000, 1)),
        (speaker, lambda: frames.TTSTextFrame("Yes.", "sentence")),
    ]
    for processor in (model, voice, speaker):
        processor.get_clock = SystemClock
    observer, now_ns = Observer(path), 0
    for source, make in chance.choices(pushes, k=3000):
        frame, now_ns = make(), now_ns + chance.choice([0, 10**6, 10**8])
        frame.will_be_spoken = True
        if isinstance(frame, frames.LLMContextFrame):
            await observer.on_process_frame(FrameProcessed(source, frame, FrameDirection.DOWNSTREAM, now_ns))
        else:
            await observer.on_push_frame(
                FramePushed(source, speaker, frame, FrameDirection.DOWNSTREAM, now_ns)
            )
    await observer.cleanup()
    return read_recording(observer.path.read_bytes()).events
