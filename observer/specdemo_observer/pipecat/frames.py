"""What each of Pipecat's frames means for the conversation.

Frames are known by the names of their classes, so a version of Pipecat that lacks one still works.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from pipecat.services.llm_service import LLMService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport

from specdemo_observer.pipecat.conversation import Conversation
from specdemo_observer.pipecat.log import Log
from specdemo_observer.pipecat.reply import Reply, Request
from specdemo_observer.recording import logger

Reading = Callable[["Reader", Any, Any], None]  # takes a frame, and the processor that pushed it
_READINGS: dict[str, Reading] = {}


@cache
def reading_of(kind: type) -> Reading | None:
    return next((_READINGS[base.__name__] for base in kind.__mro__ if base.__name__ in _READINGS), None)


def _reads(name: str) -> Callable[[Reading], Reading]:
    return lambda reading: _READINGS.setdefault(name, reading)


class Reader:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.conversation = Conversation(log)
        self._asked: dict[Any, tuple[Reply, Request]] = {}  # the latest request to each model
        self._options: dict[str, Any] = {}
        self._detected = self._warned = False

    def ask(self, frame: Any, model: Any) -> Request | None:
        """A model has taken up a context. Not every context that is pushed reaches one."""
        self._asked.pop(model, None)
        if asked := self.conversation.ask(speculation=getattr(frame, "speculation", False)):
            self._asked[model] = asked
        return asked[1] if asked else None

    def _writer(self, model: Any) -> Reply | None:
        reply, request = self._asked.get(model, (None, None))
        return reply if reply and reply.request is request else None

    def _tell(self, **options: Any) -> None:
        self._options = self._options | options
        self._log.recording.describe(options=self._options)

    # The user.

    @_reads("STTMetadataFrame")
    def _recogniser(self, frame: Any, _: Any) -> None:
        self._tell(ttfs_p99_latency=frame.ttfs_p99_latency)

    @_reads("VADUserStartedSpeakingFrame")
    def _speech_started(self, frame: Any, _: Any) -> None:
        self._detected = True
        self.conversation.speech.start(self._log.recording.ms_at(frame.timestamp - frame.start_secs))

    @_reads("VADUserStoppedSpeakingFrame")
    def _speech_ended(self, frame: Any, _: Any) -> None:
        at_ms = self._log.recording.ms_at(frame.timestamp - frame.stop_secs)
        self.conversation.speech.end(min(at_ms, self._log.now_ms))
        self._tell(stop_secs=frame.stop_secs)

    @_reads("InterimTranscriptionFrame")
    def _interim(self, frame: Any, _: Any) -> None:
        self.conversation.transcribe(frame.text, final=False, committed=False)

    @_reads("EagerTranscriptionFrame")
    def _eager(self, frame: Any, _: Any) -> None:
        """It counts as final, because a draft starts from it. The committed one may still revise it."""
        self.conversation.transcribe(frame.text, final=True, committed=False)

    @_reads("TranscriptionFrame")
    def _final(self, frame: Any, _: Any) -> None:
        self.conversation.transcribe(frame.text, final=True, committed=True)
        self._tell(finalized=frame.finalized or self._options.get("finalized", False))
        if frame.language:
            self._log.recording.describe(language=str(frame.language).partition("-")[0].lower())

    # Turns and drafts.

    @_reads("UserStartedSpeakingFrame")
    def _turn_began(self, _frame: Any, _: Any) -> None:
        self.conversation.begin_turn()

    @_reads("UserStoppedSpeakingFrame")
    def _turn_ended(self, _frame: Any, _: Any) -> None:
        self.conversation.end_turn()
        if not self._detected and not self._warned:
            self._warned = True
            logger.warning(
                "With no vad_analyzer, the end of speech is guessed, and recorded gaps are too short"
            )

    @_reads("LLMContextUserTurnFrame")
    def _turn_written(self, frame: Any, _: Any) -> None:
        if getattr(frame, "speculation", False):
            self.conversation.start_draft(frame.text)
        else:  # this can come just before the end of the turn is announced
            self.conversation.end_turn(frame.text)

    @_reads("UserTurnResponseCancelFrame")
    def _withdrawn(self, _frame: Any, source: Any) -> None:
        if isinstance(source, LLMService) and (draft := self.conversation.draft):  # it wants a tool
            draft.end_request("finished")
            self.conversation.discard_draft("tool_call")
        else:  # a recogniser withdraws its prediction when the user goes on
            self.conversation.discard_draft("words_changed" if hasattr(source, "run_stt") else None)

    @_reads("InterruptionFrame")
    def _interrupted(self, _frame: Any, _: Any) -> None:
        self.conversation.interrupt()

    # The model and its tools.

    @_reads("LLMTextFrame")
    def _text(self, frame: Any, source: Any) -> None:
        if reply := self._writer(source):
            reply.write(frame.text)

    @_reads("LLMFullResponseEndFrame")
    def _text_ended(self, _frame: Any, source: Any) -> None:
        if reply := self._writer(source):
            reply.end_request("finished")

    @_reads("MetricsFrame")
    def _metrics(self, frame: Any, source: Any) -> None:
        _, request = self._asked.get(source, (None, None))
        for metric in frame.data if request else ():
            kind = type(metric).__name__
            # A request that is cancelled reports a first byte too, though none came.
            if (
                request
                and kind in ("TTFBMetricsData", "TTFATMetricsData")
                and not (request.ended or request.text)
            ):
                request.first_ms = self._log.now_ms
            elif request and kind == "LLMUsageMetricsData":
                used = metric.value
                details = {
                    "prompt_tokens": used.prompt_tokens,
                    "tokens": used.completion_tokens,
                    "estimated": False,
                }
                self._log.add("trace", request=request.id, kind="usage", details=details)

    @_reads("FunctionCallsStartedFrame")
    def _calls_proposed(self, frame: Any, _: Any) -> None:
        for call in frame.function_calls:
            self.conversation.propose_call(call.tool_call_id, call.function_name, call.arguments)

    @_reads("FunctionCallInProgressFrame")
    def _call_started(self, frame: Any, _: Any) -> None:
        fields = {"name": frame.function_name, "arguments": dict(frame.arguments)}
        self.conversation.follow_call(frame.tool_call_id, "tool_started", **fields)

    @_reads("FunctionCallResultFrame")
    def _call_finished(self, frame: Any, _: Any) -> None:
        if getattr(frame.properties, "is_final", True):
            error = getattr(frame, "error", None)
            result = error or frame.result
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
            self.conversation.follow_call(frame.tool_call_id, "tool_finished", text=text, failed=bool(error))

    @_reads("FunctionCallCancelFrame")
    def _call_cancelled(self, frame: Any, _: Any) -> None:
        self.conversation.follow_call(frame.tool_call_id, "tool_discarded")

    @_reads("ErrorFrame")
    def _failed(self, frame: Any, source: Any) -> None:
        """The message is left out, since it may quote the conversation."""
        if reply := self._writer(source):
            reply.end_request("failed")
        elif isinstance(source, TTSService) and self.conversation.reply:
            self.conversation.reply.end_voice("failed")

    # The voice and the speaker.

    @_reads("AggregatedTextFrame")
    def _sentence(self, frame: Any, source: Any) -> None:
        spoken = isinstance(source, TTSService) and getattr(frame, "will_be_spoken", True)
        if spoken and (reply := self.conversation.answering()):
            reply.voice(frame.text)

    @_reads("TTSStartedFrame")
    def _voice_started(self, _frame: Any, source: Any) -> None:
        if isinstance(source, TTSService) and (reply := self.conversation.answering()):
            reply.start_voice()

    @_reads("TTSAudioRawFrame")
    def _audio(self, _frame: Any, source: Any) -> None:
        if isinstance(source, TTSService) and self.conversation.reply:
            self.conversation.reply.receive_audio()

    @_reads("TTSStoppedFrame")
    def _voice_ended(self, _frame: Any, _: Any) -> None:
        if self.conversation.reply:
            self.conversation.reply.end_voice("finished")

    @_reads("BotStartedSpeakingFrame")
    def _sound_started(self, _frame: Any, _: Any) -> None:
        if reply := self.conversation.answering():
            reply.start_sound()

    @_reads("TTSTextFrame")
    def _played(self, frame: Any, source: Any) -> None:
        if isinstance(source, BaseOutputTransport) and (reply := self.conversation.speaking()):
            reply.play(frame.text)

    @_reads("BotStoppedSpeakingFrame")
    def _sound_stopped(self, _frame: Any, _: Any) -> None:
        self.conversation.stop_sound()
