"""A `Performance` as the microphone, speaker and engines of LiveKit Agents. It needs no room or network."""

import asyncio
import json
import time
from typing import Any

from livekit import rtc
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, llm, stt, tts, vad
from livekit.agents.voice import io

from benchmarks.peers.script import FRAME_MS, Call, Performance

RATE = 16_000
FRAME_SAMPLES = RATE * FRAME_MS // 1000
ONSET_MS, PAUSE_MS = 50, 250  # as in LiveKit's bundled detector


class Microphone(io.AudioInput):
    """Every sample is the number of the stretch that is being spoken, or 0 in silence."""

    def __init__(self, show: Performance) -> None:
        super().__init__(label="script")
        self._user, self._frames = show.user, show.microphone()

    async def __anext__(self) -> rtc.AudioFrame:
        said = await anext(self._frames)
        number = self._user.index(said) + 1 if said else 0
        return rtc.AudioFrame(number.to_bytes(2, "little") * FRAME_SAMPLES, RATE, 1, FRAME_SAMPLES)


class Detector(vad.VAD):
    """It finds the start and end of speech exactly, which no real one does."""

    def __init__(self) -> None:
        super().__init__(capabilities=vad.VADCapabilities(update_interval=FRAME_MS / 1000))

    def stream(self) -> vad.VADStream:
        return _Detection(self)


class _Detection(vad.VADStream):
    async def _main_task(self) -> None:
        heard_ms = changed_ms = started_ms = 0  # `changed` is between sound and silence
        sounding = speaking = False
        async for frame in self._input_ch:
            if not isinstance(frame, rtc.AudioFrame):  # a flush
                sounding = speaking = False
                continue
            if bool(frame.data[0]) != sounding:
                sounding, changed_ms = not sounding, heard_ms
            heard_ms += FRAME_MS
            lasted_ms = heard_ms - changed_ms
            kinds = [vad.VADEventType.INFERENCE_DONE]
            if sounding and not speaking and lasted_ms >= ONSET_MS:
                speaking, started_ms = True, changed_ms
                kinds.append(vad.VADEventType.START_OF_SPEECH)
            speech_ms = (heard_ms if sounding else changed_ms) - started_ms if speaking else 0
            if speaking and not sounding and lasted_ms >= PAUSE_MS:
                speaking = False
                kinds.append(vad.VADEventType.END_OF_SPEECH)
            silence_s = 0 if sounding else lasted_ms / 1000
            for kind in kinds:
                event = vad.VADEvent(
                    kind,
                    samples_index=heard_ms * RATE // 1000,
                    timestamp=heard_ms / 1000,
                    speech_duration=speech_ms / 1000,
                    silence_duration=silence_s,
                    probability=float(sounding),
                    speaking=speaking,
                    raw_accumulated_speech=lasted_ms / 1000 if sounding else 0,
                    raw_accumulated_silence=silence_s,
                )
                self._event_ch.send_nowait(event)


class Recogniser(stt.STT):
    def __init__(self, show: Performance) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=False))
        self.show = show

    async def _recognize_impl(self, *_: Any, **__: Any) -> stt.SpeechEvent:
        raise NotImplementedError("It only streams.")

    def stream(self, *, conn_options: Any = DEFAULT_API_CONNECT_OPTIONS, **_: Any) -> stt.RecognizeStream:
        return _Recognition(stt=self, conn_options=conn_options)


class _Recognition(stt.RecognizeStream):
    async def _run(self) -> None:
        heard = {0}
        async with asyncio.TaskGroup() as transcripts:
            async for frame in self._input_ch:
                if isinstance(frame, rtc.AudioFrame) and (number := frame.data[0]) not in heard:
                    heard.add(number)
                    transcripts.create_task(self._transcribe(number))

    async def _transcribe(self, number: int) -> None:
        show = self._stt.show
        words = stt.SpeechData(language="en", text=await show.transcribe(show.user[number - 1]), confidence=1)
        self._event_ch.send_nowait(
            stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])
        )


class Model(llm.LLM):
    def __init__(self, show: Performance) -> None:
        super().__init__()
        self.show = show

    def chat(
        self, *, chat_ctx: Any, tools: Any = (), conn_options: Any = DEFAULT_API_CONNECT_OPTIONS, **_: Any
    ) -> llm.LLMStream:
        return _Writing(self, chat_ctx=chat_ctx, tools=list(tools or ()), conn_options=conn_options)


class _Writing(llm.LLMStream):
    async def _run(self) -> None:
        items, request = self._chat_ctx.items, f"request-{self._llm.show.llm_requests}"
        words = [item.text_content for item in items if item.type == "message" and item.role == "user"][-1]
        result = items[-1].output if items[-1].type == "function_call_output" else None
        async for piece in self._llm.show.write(words, result):
            delta = llm.ChoiceDelta(role="assistant")
            if isinstance(piece, Call):
                arguments = json.dumps({"people": piece.people})
                delta.tool_calls = [
                    llm.FunctionToolCall(name=piece.name, arguments=arguments, call_id=request)
                ]
            else:
                delta.content = piece
            self._event_ch.send_nowait(llm.ChatChunk(id=request, delta=delta))


class Voice(tts.TTS):
    def __init__(self, show: Performance) -> None:
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=RATE, num_channels=1)
        self.show = show

    def synthesize(self, text: str, *, conn_options: Any = DEFAULT_API_CONNECT_OPTIONS) -> tts.ChunkedStream:
        return _Speaking(tts=self, input_text=text, conn_options=conn_options)


class _Speaking(tts.ChunkedStream):
    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        request = f"text-{len(self._tts.show.tts_texts)}"
        output_emitter.initialize(request_id=request, sample_rate=RATE, num_channels=1, mime_type="audio/pcm")
        output_emitter.push(await self._tts.show.speak(self.input_text, RATE))


class Speaker(io.AudioOutput):
    """Plays in real time, with no latency of its own. It cannot pause, so LiveKit cuts a reply off."""

    def __init__(self, show: Performance) -> None:
        super().__init__(
            label="script", capabilities=io.AudioOutputCapabilities(pause=False), sample_rate=RATE
        )
        self._show = show
        self._frames: asyncio.Queue[rtc.AudioFrame | None] = asyncio.Queue()  # None ends the reply
        self._playing: asyncio.Task[None] | None = None
        self._started_ms = 0.0

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        if not self._playing:
            self._frames, self._started_ms = asyncio.Queue(), self._show.now_ms()
            self._playing = asyncio.create_task(self._play())
            self.on_playback_started(created_at=time.time())
        self._frames.put_nowait(frame)

    def flush(self) -> None:
        super().flush()
        self._frames.put_nowait(None)

    def clear_buffer(self) -> None:
        if self._playing:
            self._playing.cancel()
            self.flush()
            self._finish(interrupted=True)

    async def _play(self) -> None:
        while frame := await self._frames.get():
            self._show.hear(bytes(frame.data))
            await asyncio.sleep(frame.duration)
        self._finish(interrupted=False)

    def _finish(self, *, interrupted: bool) -> None:
        self._playing, played_s = None, (self._show.now_ms() - self._started_ms) / 1000
        self.on_playback_finished(playback_position=played_s, interrupted=interrupted)
