"""Follows a session's events, and works out which of its speeches are drafts and what becomes of them.

LiveKit has no event for either. A draft is a speech that is not `scheduled` as soon as it is made. It is kept
if it is scheduled later, and discarded if it is done first.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from livekit import agents
from livekit.agents.voice import SpeechHandle

from specdemo_observer.livekit.reply import Reply
from specdemo_observer.livekit.settings import in_force, options_of, settings_of
from specdemo_observer.livekit.turn import Turn
from specdemo_observer.recording import Recording


class SessionObserver:
    def __init__(self, session: agents.AgentSession, recording: Recording) -> None:
        self._session, self._recording = session, recording
        self._settings: dict[str, Any] = {}
        self._language: str | None = None
        self._turn = Turn(recording)
        self._draft: Reply | None = None
        self._reply: Reply | None = None  # to the last confirmed turn
        self._replies: dict[str, Reply] = {}  # by the id of each speech that is not yet done
        self._calls: dict[str, int] = {}
        self._listeners: dict[tuple[Any, str], Callable[[Any], None]] = {}

    def listen(self) -> None:
        self._on(self._session, "user_state_changed", self._user_state_changed)
        self._on(self._session, "user_input_transcribed", self._user_input_transcribed)
        self._on(self._session, "speech_created", self._speech_created)
        self._on(self._session, "conversation_item_added", lambda _: self._check_draft())
        self._on(self._session, "agent_state_changed", self._agent_state_changed)
        self._on(self._session, "tool_execution_updated", self._tool_execution_updated)
        self._on(self._session, "close", self._close)

    def _on(self, emitter: Any, event: str, handle: Callable[[Any], None]) -> None:
        if (emitter, event) not in self._listeners:
            listener = self._listeners[emitter, event] = self._guarded(handle)
            emitter.on(event, listener)

    def _guarded(self, handle: Callable[[Any], None]) -> Callable[[Any], None]:
        def guarded(event: Any) -> None:
            with self._recording.guard():
                handle(event)

        return guarded

    def _soon(self, handle: Callable[[Any], None], event: Any) -> None:
        asyncio.get_running_loop().call_soon(self._guarded(handle), event)

    def _follow_agent(self) -> None:
        """A handoff can bring other engines and settings."""
        for name in ("llm", "tts"):
            if isinstance(engine := in_force(self._session, name), agents.llm.LLM | agents.tts.TTS):
                # LiveKit's own listener adds the speech's id to the report, so this one must come after it.
                self._on(engine, "metrics_collected", lambda report: self._soon(self._reported, report))
        options = options_of(self._session)
        settings = settings_of(options)
        if not self._settings:
            self._recording.describe(settings=settings, options=options)
        elif settings != self._settings:
            self._recording.add("settings_changed", settings=settings)
        self._settings = settings

    @property
    def _is_realtime(self) -> bool:
        return isinstance(in_force(self._session, "llm"), agents.llm.RealtimeModel)

    def _user_state_changed(self, event: agents.UserStateChangedEvent) -> None:
        at_ms = self._recording.ms_at(event.created_at)  # LiveKit dates it back to the sound
        if event.new_state == "speaking":
            self._explain_missing_draft()
            self._turn.start_speech(at_ms)
        elif event.old_state == "speaking":
            self._follow_agent()
            self._turn.end_speech(at_ms, self._settings["wait_ms"])

    def _user_input_transcribed(self, event: agents.UserInputTranscribedEvent) -> None:
        if event.language and not self._language:
            self._language = event.language.lower().partition("-")[0]
            if self._language.isascii() and self._language.isalpha():
                self._recording.describe(language=self._language)
        if not event.transcript.strip():
            return
        if self._is_realtime and not self._turn.begun:  # such a model answers before it transcribes
            self._turn.revise(event.transcript, event.is_final)
        else:
            self._turn.hear(event.transcript, event.is_final)

    def _speech_created(self, event: agents.SpeechCreatedEvent) -> None:
        self._follow_agent()
        self._soon(self._place_speech, event)

    def _place_speech(self, event: agents.SpeechCreatedEvent) -> None:
        """Speech before the first turn, such as a greeting, has no place in the log."""
        speech = event.speech_handle
        self._check_draft()
        if event.source == "generate_reply" and speech.input_details.modality == "audio" and self._turn.begun:
            self._replies[speech.id] = self._start_reply(speech)
        elif self._reply and not self._reply.ended:
            self._reply.speeches.append(speech)
            self._replies[speech.id], self._reply.stopped_ms = self._reply, None
        else:
            return
        speech.add_done_callback(self._guarded(self._speech_done))

    def _start_reply(self, speech: SpeechHandle) -> Reply:
        self._discard_draft()
        turn, words = self._turn, None if speech.scheduled else self._turn.words
        reply = Reply(self._recording, speech, self._settings["mode"], words)
        if speech.scheduled:
            self._confirm(reply)
            reply.started_ms = self._recording.now_ms()
        else:
            self._draft, turn.drafted = reply, True
            turn.drafts += 1
            self._recording.add(
                "draft_started", t_ms=reply.started_ms, reply=reply.id, turn=turn.number, text=words
            )
        if not self._is_realtime:
            reply.ask_model()
        return reply

    def _check_draft(self) -> None:
        if (draft := self._draft) and draft.speeches[0].scheduled:
            self._draft, self._turn.drafted = None, True
            self._recording.add("draft_kept", reply=draft.id)
            self._confirm(draft)

    def _discard_draft(self, *, closing: bool = False) -> None:
        if self._draft:
            self._draft.discard(self._turn.words, closing=closing)
            self._draft = None

    def _confirm(self, reply: Reply) -> None:
        self._finish_reply()
        self._explain_missing_draft()
        reply.confirmed_ms = self._recording.now_ms()
        self._turn.confirm(reply.id, reply.confirmed_ms)
        self._reply, self._turn = reply, Turn(self._recording, self._turn)

    def _explain_missing_draft(self) -> None:
        """At the end of a wait."""
        if self._settings and self._turn.words and not self._turn.drafted:
            if self._settings["mode"] == "off":
                self._recording.add("draft_skipped", reason="off")
            elif self._turn.drafts >= self._settings["max_drafts"]:
                self._recording.add("draft_skipped", inferred=True, reason="budget")

    def _finish_reply(self, *, closing: bool = False) -> None:
        if self._reply and not self._reply.ended:
            self._reply.finish(closing=closing and not self._turn.begun)

    def _speech_done(self, speech: SpeechHandle) -> None:
        """A reply stays open, since the agent may add to it, or the session may turn out to be closing."""
        self._check_draft()
        reply = self._replies.pop(speech.id)
        if all(each.done() for each in reply.speeches):
            reply.end_sound()
            reply.stop()
            if reply is self._draft and reply.words != self._turn.words:
                self._discard_draft()
            elif reply is self._reply and speech.interrupted and self._turn.begun:
                self._finish_reply()

    def _reported(self, report: agents.metrics.LLMMetrics | agents.metrics.TTSMetrics) -> None:
        if reply := self._replies.get(report.speech_id):
            if report.type == "llm_metrics":
                reply.add_model_report(report)
            else:
                reply.add_voice_report(report)

    def _agent_state_changed(self, event: agents.AgentStateChangedEvent) -> None:
        if event.old_state == "initializing":
            self._follow_agent()
        self._check_draft()
        if not (reply := self._reply) or reply.ended:
            return
        if event.new_state != "speaking":
            reply.end_sound()
        elif self._session.current_speech in reply.speeches:
            reply.start_sound()

    def _tool_execution_updated(self, event: agents.ToolExecutionUpdatedEvent) -> None:
        update = event.update
        if update.type == "tool_call_started" and self._reply and not self._reply.ended:
            self._calls[update.function_call.call_id] = self._reply.start_call(update.function_call)
        elif update.type == "tool_call_ended" and (call := self._calls.pop(update.call_id, None)):
            self._recording.add(
                "tool_finished", call=call, text=update.message or "", failed=update.status != "done"
            )

    def _close(self, _: agents.CloseEvent) -> None:
        with self._recording.guard():
            for (emitter, event), listener in self._listeners.items():
                emitter.off(event, listener)
            self._discard_draft(closing=True)
            self._finish_reply(closing=True)
        self._recording.close()
