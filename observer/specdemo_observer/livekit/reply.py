"""The agent's side of the log: one draft or reply, with its requests, calls and sound."""

import json
import re
from dataclasses import dataclass
from typing import Any

from livekit.agents.llm import FunctionCall
from livekit.agents.metrics import LLMMetrics, TTSMetrics
from livekit.agents.voice import SpeechHandle

from specdemo_observer.recording import Recording

_FIRST_SENTENCE = re.compile(r".*?(?:[.!?](?=\s)|[。！？]|$)", re.DOTALL)


@dataclass
class _Sound:
    start_ms: int
    end_ms: int | None = None
    request: int | None = None  # None until it is in the log


class Reply:
    """The engines report on a request once it has ended, so its entries are dated back."""

    def __init__(self, recording: Recording, speech: SpeechHandle, mode: str, words: str | None) -> None:
        """`words` are those that a draft is for. They are None for a reply that was never hidden."""
        self._recording, self._mode = recording, mode
        self.id = recording.new_id()
        self.words = words
        self.speeches = [speech]  # later ones are such as a tool's `say`, or the greeting after a handoff
        self.started_ms = recording.now_ms()
        self.confirmed_ms: int | None = None
        self.stopped_ms: int | None = None  # when the last of its speeches was done
        self.ended = False  # its end is in the log
        self._unreported: int | None = None  # the first request, until the model reports on it
        self._written_ms: tuple[int, int] | None = None  # the first request's first token, and its end
        self._requests = 0
        self._ready = False
        self._voices: list[tuple[int, int]] = []  # each request that gave audio, and when
        self._sounds: list[_Sound] = []

    def ask_model(self) -> None:
        """A request that is cancelled before its first token is never reported, but it was made."""
        self._unreported = self._request("llm_requested", self.started_ms, inferred=True)

    def add_model_report(self, report: LLMMetrics) -> None:
        start_ms, first_ms, end_ms = self._times(report, report.ttft)
        request, self._unreported = self._unreported or self._request("llm_requested", start_ms), None
        if report.ttft >= 0:
            self._recording.add("llm_token", t_ms=first_ms, request=request, text="")
        if report.prompt_tokens or report.completion_tokens:
            used = {"prompt_tokens": report.prompt_tokens, "tokens": report.completion_tokens}
            details = used | {"estimated": False}
            self._recording.add("trace", t_ms=end_ms, request=request, kind="usage", details=details)
        self._recording.add("llm_ended", t_ms=end_ms, request=request, outcome=_outcome(report))
        self._requests += 1
        if self._requests == 1 and not report.cancelled:
            self._written_ms = (first_ms, end_ms)

    def add_voice_report(self, report: TTSMetrics) -> None:
        start_ms, first_ms, end_ms = self._times(report, report.ttfb)
        if self._sounds and not self._voices:  # rounding must not put the audio after its sound
            start_ms, first_ms = (min(ms, self._sounds[0].start_ms) for ms in (start_ms, first_ms))
        request = self._request("tts_requested", start_ms, text="", characters=report.characters_count)
        if report.ttfb >= 0:
            self._recording.add("tts_ready", t_ms=first_ms, request=request)
            self._voices.append((request, first_ms))
            self._become_ready(first_ms)
        self._recording.add("tts_ended", t_ms=end_ms, request=request, outcome=_outcome(report))
        self._log_sounds()

    def start_call(self, call: FunctionCall) -> int:
        """LiveKit tells of a call when it runs. If the draft's request had ended by then, it was held."""
        number, fields = self._recording.new_id(), {"name": call.name, "arguments": _arguments(call)}
        proposed_ms = self._written_ms[1] if self._written_ms and self._requests == 1 else None
        held = proposed_ms is not None and self._is_hidden(proposed_ms)
        t_ms = proposed_ms if held else None
        self._recording.add(
            "tool_proposed", t_ms=t_ms, inferred=held, call=number, reply=self.id, held=held, **fields
        )
        if t_ms is not None:
            self._become_ready(t_ms, inferred=True)
        self._recording.add("tool_started", call=number, **fields)
        return number

    def start_sound(self) -> None:
        self._sounds.append(_Sound(self._recording.now_ms()))
        self._log_sounds()

    def end_sound(self) -> None:
        if self._sounds and (sound := self._sounds[-1]).end_ms is None:
            sound.end_ms = self._recording.now_ms()
            if sound.request:
                self._recording.add("chunk_finished", reply=self.id, request=sound.request)

    def stop(self) -> None:
        """Its speeches are done, so no more reports will come. What they did not cover is inferred."""
        self.stopped_ms = self._recording.now_ms()
        if self._unreported:
            t_ms = self._sounds[0].start_ms if self._sounds else self.stopped_ms
            cut_short = self.speeches[0].interrupted and not self._sounds
            outcome = "failed" if self._failed else "cancelled" if cut_short else "finished"
            self._recording.add(
                "llm_ended", t_ms=t_ms, inferred=True, request=self._unreported, outcome=outcome
            )
            self._unreported = None
        if self._mode == "llm" and self._written_ms:  # the voice could start at the end of the first sentence
            (first_ms, end_ms), text = self._written_ms, self._text
            share = match.end() / len(text) if text and (match := _FIRST_SENTENCE.match(text)) else 1
            self._become_ready(round(first_ms + share * (end_ms - first_ms)), inferred=True)
        self._log_sounds(reported=False)

    def discard(self, words: str, *, closing: bool) -> None:
        """LiveKit gives no reason."""
        reason = "words_changed" if words != self.words else "closed" if closing else "unknown"
        self.ended = True
        self._recording.add(
            "draft_discarded", t_ms=self.stopped_ms, inferred=True, reply=self.id, reason=reason, words=words
        )

    def finish(self, *, closing: bool) -> None:
        """LiveKit keeps only the words that were played, so the text of an interrupted reply ends there."""
        if self.stopped_ms is None:
            self.end_sound()
            self.stop()
        self.ended, text = True, self._text
        cut_short = any(speech.interrupted or not speech.done() for speech in self.speeches)
        outcome = "failed" if self._failed else "played" if not cut_short else "interrupted"
        if outcome == "interrupted" and closing:
            outcome = "closed"
        self._recording.add(
            "reply_finished", t_ms=self.stopped_ms, reply=self.id, text=text, heard=text, outcome=outcome
        )

    @property
    def _text(self) -> str:
        items = [item for speech in self.speeches for item in speech.chat_items if item.type == "message"]
        return " ".join(item.text_content or "" for item in items if item.role == "assistant").strip()

    @property
    def _failed(self) -> bool:
        return any(speech.done() and speech.exception() for speech in self.speeches)

    def _is_hidden(self, t_ms: int) -> bool:
        return self.words is not None and (self.confirmed_ms is None or t_ms < self.confirmed_ms)

    def _times(self, report: LLMMetrics | TTSMetrics, first_s: float) -> tuple[int, int, int]:
        """A request's start, its first output and its end."""
        start = self._recording.ms_at(report.timestamp) - 1000 * report.duration
        times = (start, start + 1000 * max(0, first_s), start + 1000 * report.duration)
        start_ms, first_ms, end_ms = (max(self.started_ms, round(ms)) for ms in times)
        return start_ms, first_ms, end_ms

    def _request(self, kind: str, t_ms: int, **fields: Any) -> int:
        request, hidden = self._recording.new_id(), self._is_hidden(t_ms)
        self._recording.add(kind, t_ms=t_ms, request=request, reply=self.id, hidden=hidden, **fields)
        return request

    def _become_ready(self, t_ms: int, *, inferred: bool = False) -> None:
        if self._is_hidden(t_ms) and not self._ready:
            self._ready = True
            self._recording.add("draft_ready", t_ms=t_ms, inferred=inferred, reply=self.id)

    def _log_sounds(self, *, reported: bool = True) -> None:
        """A sound names its request, so it waits for the voice's report. Some voices never give one."""
        for sound in self._sounds:
            if sound.request or (reported and not self._voices):
                continue
            t_ms, is_first = sound.start_ms, sound is self._sounds[0]
            if made := [request for request, ready_ms in self._voices if ready_ms <= t_ms]:
                sound.request = made[0] if is_first else made[-1]
            else:
                sound.request = self._request("tts_requested", t_ms, inferred=True, text="")
                self._recording.add(
                    "tts_ended", t_ms=t_ms, inferred=True, request=sound.request, outcome="finished"
                )
            if is_first:
                self._recording.add("playback", t_ms=t_ms, reply=self.id, action="start")
            self._recording.add("chunk_started", t_ms=t_ms, reply=self.id, request=sound.request, at_ms=t_ms)
            if sound.end_ms is not None:
                self._recording.add("chunk_finished", t_ms=sound.end_ms, reply=self.id, request=sound.request)


def _outcome(report: LLMMetrics | TTSMetrics) -> str:
    return "cancelled" if report.cancelled else "finished"


def _arguments(call: FunctionCall) -> dict[str, Any]:
    """A model can write arguments that are not an object."""
    try:
        return dict(json.loads(call.arguments))
    except (TypeError, ValueError):
        return {}
