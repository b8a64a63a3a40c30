"""A `Performance` as the microphone, speaker and services of Pipecat. It needs no room or network."""

from collections.abc import AsyncGenerator
from dataclasses import fields
from typing import Any

from pipecat.audio.vad.vad_analyzer import VADAnalyzer, VADParams
from pipecat.frames import frames
from pipecat.metrics.metrics import LLMTokenUsage
from pipecat.processors.frame_processor import FrameDirection
from pipecat.services.llm_service import LLMService
from pipecat.services.settings import LLMSettings, STTSettings, TTSSettings
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.turns.eager_end_of_turn_mixin import EagerEndOfTurnSTTServiceMixin

from benchmarks.peers.script import FRAME_MS, Call, Performance, Stretch

RATE = 16_000
FRAME_SAMPLES = RATE * FRAME_MS // 1000


class Microphone(BaseInputTransport):
    """Every sample is the number of the stretch that is being spoken, or 0 in silence."""

    def __init__(self, show: Performance) -> None:
        super().__init__(TransportParams(audio_in_enabled=True))
        self._show = show

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def listen(self) -> None:
        async for said in self._show.microphone():
            number = self._show.user.index(said) + 1 if said else 0
            audio = number.to_bytes(2, "little") * FRAME_SAMPLES
            await self.push_audio_frame(frames.InputAudioRawFrame(audio, RATE, 1))


class Detector(VADAnalyzer):
    """It tells speech from silence exactly, which no real one does. Pipecat adds its own delays."""

    def __init__(self, stop_secs: float = VADParams().stop_secs) -> None:
        super().__init__(params=VADParams(stop_secs=stop_secs, min_volume=0))

    async def analyze_audio(self, buffer: bytes) -> Any:
        """Without Pipecat's thread. On a busy machine that falls behind, and transcripts wait for it."""
        return self._run_analyzer(buffer)

    def num_frames_required(self) -> int:
        return FRAME_SAMPLES

    def voice_confidence(self, buffer: bytes) -> float:
        return float(any(buffer[:2]))


class Recogniser(STTService):
    """Transcribes each stretch. Unless that is `finalized`, Pipecat also waits out `ttfs_p99_latency`."""

    def __init__(self, show: Performance, *, finalized: bool = True, ttfs_p99_latency: float = 1) -> None:
        super().__init__(settings=_unset(STTSettings), ttfs_p99_latency=ttfs_p99_latency)
        self._show, self._finalized = show, finalized
        self._latest = 0  # the number of the last stretch that has begun

    async def run_stt(self, audio: bytes) -> AsyncGenerator[None]:
        if (number := int.from_bytes(audio[:2], "little")) > self._latest:
            self._latest = number
            self.create_task(self._follow(self._show.user[number - 1]))
        yield None

    async def _follow(self, said: Stretch) -> None:
        await self._commit(await self._show.transcribe(said))

    async def _commit(self, text: str) -> None:
        await self.push_frame(frames.TranscriptionFrame(text, "user", "", finalized=self._finalized))


class TurnRecogniser(EagerEndOfTurnSTTServiceMixin, Recogniser):
    """Decides on turns itself, as Deepgram's Flux does. Pipecat drafts only with such a recogniser.

    It predicts the end of the turn as soon as it has the words, and commits to it after `wait_ms` of silence.
    """

    def __init__(self, show: Performance, wait_ms: int, *, eager: bool = True) -> None:
        EagerEndOfTurnSTTServiceMixin.__init__(self, show, enable_eager_end_of_turn=eager)
        self._wait_ms = wait_ms
        self._turn: list[Stretch] = []

    async def _follow(self, said: Stretch) -> None:
        self._turn.append(said)
        if len(self._turn) == 1:
            await self.broadcast_frame(frames.ProposedUserStartedSpeakingFrame)
        await self._cancel_eager_end_of_turn()
        text = " ".join(stretch.text for stretch in self._turn)
        await self._show.transcribe(said)
        if self._turn[-1] is said and self._wait_ms > self._show.delays.final_ms:
            await self._push_eager_end_of_turn(text, user_id="user")
            await self._show.until(said.until_ms + self._wait_ms)
        if self._turn[-1] is said:
            self._turn = []
            self._clear_eager_end_of_turn()
            await self._commit(text)
            await self.broadcast_frame(frames.ProposedUserStoppedSpeakingFrame)


class Model(LLMService):
    """Pushes its frames and metrics in the order of Pipecat's OpenAI service. A word counts as a token."""

    def __init__(self, show: Performance) -> None:
        super().__init__(settings=_unset(LLMSettings))
        self._show = show

    def can_generate_metrics(self) -> bool:
        return True

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        try:
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.start_processing_metrics()
            await self._write(frame.context)
        finally:
            await self.stop_processing_metrics()
            await self.push_frame(frames.LLMFullResponseEndFrame())

    async def _write(self, context: Any) -> None:
        messages, calls, written = context.messages, [], 0
        words = [message["content"] for message in messages if message["role"] == "user"][-1]
        result = messages[-1]["content"].strip('"') if messages[-1]["role"] == "tool" else None
        await self.start_ttfb_metrics()
        async for piece in self._show.write(words, result):
            await self.stop_ttfb_metrics()
            written += 1
            if isinstance(piece, Call):
                call_id = f"request-{self._show.llm_requests}"
                calls.append(
                    frames.FunctionCallFromLLM(piece.name, call_id, {"people": piece.people}, context)
                )
            else:
                await self._push_llm_text(piece)
        read = sum(len(str(message.get("content", "")).split()) for message in messages)
        await self.start_llm_usage_metrics(
            LLMTokenUsage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
        )
        await self.run_function_calls(calls)


class Voice(TTSService):
    def __init__(self, show: Performance) -> None:
        super().__init__(settings=_unset(TTSSettings), push_start_frame=True, push_stop_frames=True)
        self._show = show

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[frames.Frame]:
        audio = await self._show.speak(text, self.sample_rate)
        yield frames.TTSAudioRawFrame(audio, self.sample_rate, 1, context_id=context_id)


class Speaker(BaseOutputTransport):
    """Plays in real time, with no latency of its own."""

    def __init__(self, show: Performance) -> None:
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self._show = show

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame: frames.OutputAudioRawFrame) -> bool:
        self._show.hear(frame.audio)
        await self._show.until(self._show.now_ms() + 1000 * frame.num_frames / frame.sample_rate)
        return True


def _unset(settings: Any) -> Any:
    """Pipecat wants an empty value for each setting that a service does not have."""
    empty: dict[str, Any] = {"extra": {}, "extensions": []}
    return settings(**{field.name: empty.get(field.name) for field in fields(settings)})
