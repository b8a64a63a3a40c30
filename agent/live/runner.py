"""Drives the machine in real time with real engines. It owns every task, and every cancellation."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from agent.conversation import commands, events, log
from agent.conversation.driver import Driver
from agent.conversation.log import Entry
from agent.conversation.repair import Reuse
from agent.conversation.settings import Settings
from agent.engines.protocols import Chat, EndDetector, Engines, Job, Priority, prepare
from agent.errors import Phrase, RateLimited
from agent.live.end_estimate import estimate_end, gather_signs
from agent.live.listener import Listener
from agent.live.player import ChunkAudio, Player
from agent.live.predictor import Predictor
from agent.live.records import DraftRecords
from agent.live.server_tools import ServerTools
from agent.live.tool_calls import proposal, run_call
from agent.personas.desk import Desk, MemoryRecords, Records
from agent.personas.dialogue.model import PersonaModel
from agent.personas.persona import Persona
from agent.prediction.memory import Memory, ShortMemory
from agent.tasks import Tasks, explain
from agent.text.chat import Message, ToolCall
from agent.text.cues import left_open
from agent.text.speakable import speakable

WATCH_RECORDS_EVERY_S = 0.05
PLENTY_OF_AUDIO_MS = 1200  # enough to make the next chunk after a few drafts have gone first
# The longest that an end estimate and reading ahead wait for a draft to reach the model.
ESTIMATE_WAITS_S, READING_WAITS_S = 0.05, 0.4


def _priority(
    command: commands.Generate | commands.Synthesise | commands.Promote, *, voice: bool
) -> Priority:
    if command.ahead:
        return Priority.AHEAD
    if voice:
        return Priority.DRAFT_VOICE if command.hidden else Priority.VOICE
    return Priority.DRAFT if command.hidden else Priority.CONFIRMED


class Runner(Driver):
    """One conversation. Give it the microphone with `hear`, and `close` it at the end."""

    def __init__(
        self,
        engines: Engines,
        persona: Persona,
        settings: Settings,
        *,
        on_entry: Callable[[Entry], None],
        on_audio: Callable[[bytes], None],
        language: str = "en",
        records: Records | None = None,
        playback_reports: bool = False,
        memory: Memory | None = None,
    ) -> None:
        repairs, is_free = getattr(engines.llm, "repairs", False), getattr(engines.voice, "is_free", False)
        reuse = Reuse(audio=True, tokens=repairs, voice_is_free=is_free)
        super().__init__(settings, language, on_entry, can_act=persona.can_act, reuse=reuse)
        self._detector, self._load_detector = engines.end_detector, engines.load_detector
        self._persona = persona
        self._desk = self._draft_desk = Desk(records or MemoryRecords(), language)
        self._llm = engines.llm
        self._engines = replace(engines, llm=PersonaModel(engines.llm, persona, self._desk))
        self._on_audio = on_audio
        self._playback_reports = playback_reports
        self._loop = asyncio.get_running_loop()
        self._started = time.perf_counter()
        self._listener = Listener(
            self, engines.recogniser, persona.words_to_expect(language), self._ring_if_due
        )
        self._predictor = Predictor(self._engines.llm, persona, language, memory or ShortMemory())
        self._player: Player | None = None
        self._tasks = Tasks()
        self._server_tools = ServerTools(self, persona.server, self._tasks)
        self._jobs: dict[int, Job] = {}
        self._chunks: dict[int, ChunkAudio] = {}
        self._draft_has_begun = asyncio.Event()
        self._reading = Job(Priority.INTERIM, owner=self)
        self._alarm = commands.SetAlarm(None, None)
        self._timer: asyncio.TimerHandle | None = None
        self.announce(persona=persona.name, engines=engines.names)
        self._server_tools.want()
        self._want_detector()
        self._read_ahead()

    def now_ms(self) -> int:
        return round(1000 * (time.perf_counter() - self._started))

    def heard_ms(self) -> int:
        return self._listener.heard_ms

    def log(self, kind: str, /, **fields: Any) -> None:
        self._desk.discards.read({"type": kind, **fields})
        super().log(kind, **fields)

    def hear(self, pcm: bytes) -> None:
        self._listener.hear(pcm)

    def microphone_off(self) -> None:
        self._listener.switch_off()
        self.feed(events.AlarmRang())

    def microphone_paused(self) -> None:
        self._listener.pause()

    def played(self, reply: int, position_ms: float) -> None:
        if self._player and self._player.reply == reply:
            self._player.report(position_ms)

    async def close(self) -> None:
        self.feed(events.Closed())
        await asyncio.gather(self._tasks.close(), self._listener.tasks.close())

    def obey(self, command: commands.Command) -> None:
        match command:
            case commands.Generate(request=request):
                self._server_tools.want()
                priority = Priority.PREDICTION if command.predicted else _priority(command, voice=False)
                job = self._new_job(request, priority)
                if command.hidden and command.messages[-1].role == "user":  # a draft's first request
                    self._draft_has_begun.clear()
                    self._copy_desk()
                copy = self._draft_desk if command.hidden else None
                self._request(request, Phrase("language model"), partial(self._generate, command, job, copy))
            case commands.Synthesise(request=request):
                job = self._new_job(request, _priority(command, voice=True))
                chunk = self._chunks[request] = ChunkAudio(request, command.text)
                self._request(request, Phrase("voice"), partial(self._synthesise, chunk, job))
            case commands.Promote(request=request) if request in self._jobs:
                self._jobs[request].priority = _priority(command, voice=request in self._chunks)
            case commands.Hold(request=request) if request in self._jobs:
                self._jobs[request].priority = Priority.HELD
            case commands.Cancel(request=request):
                self._tasks.cancel(request)
                self._jobs.pop(request, None)
                if request in self._chunks:
                    self._chunks.pop(request).finished = True
            case commands.Playback(action="start"):
                echo, reports = self._listener.echo, self._playback_reports
                self._player = Player(self, command.reply, self._on_audio, echo, reports=reports)
            case commands.Playback() if self._player:
                self._player.set_paused(command.action in ("pause", "flush"))
            case commands.Play() if self._player:
                self._player.queue(self._chunks[command.request])
            case commands.EndPlayback() if self._player:
                self._player.stop()
                self._player = None
            case commands.ReadAhead():
                self._want_detector()  # the setting may have changed
                self._read_ahead()
            case commands.RunTool():
                desk = self._draft_desk if command.hidden else self._desk
                self._tasks.start(command.run, self._run_tool(command, desk))
            case commands.EstimateEnd():
                self._tasks.start("estimate", self._estimate_end(command.words))
            case commands.Predict():
                self._tasks.start("predict", self._predict(command))
            case commands.Remember():
                self._predictor.remember(command.words)
            case commands.AbandonTranscript():
                self._listener.tasks.cancel(command.stretch)
            case commands.SetAlarm():
                self._set_alarm(command)

    def _new_job(self, request: int, priority: Priority) -> Job:
        def trace(kind: str, details: dict[str, Any]) -> None:
            self._loop.call_soon_threadsafe(self.emit, log.Trace(request=request, kind=kind, details=details))
            if kind == "usage":  # the local model tells this as it starts its first pass
                self._loop.call_soon_threadsafe(self._draft_has_begun.set)

        self._jobs[request] = Job(priority, trace, owner=self, can_wait=self._has_plenty_to_play)
        return self._jobs[request]

    def _has_plenty_to_play(self) -> bool:
        return bool((player := self._player) and player.unplayed_ms > PLENTY_OF_AUDIO_MS)

    def _request(self, request: int, engine: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def run_and_report() -> None:
            try:
                await work()
            except Exception as error:
                rest_ms = round(1000 * error.retry_after_s) if isinstance(error, RateLimited) else None
                self.feed(events.RequestFailed(request, explain(error, engine), rest_ms))
            else:
                self.feed(events.RequestFinished(request))
            self._jobs.pop(request, None)

        self._tasks.start(request, run_and_report())

    def _chat(self, messages: tuple[Message, ...]) -> Chat:
        lookahead = self.settings.lookahead == "on"
        return self._persona.chat(self.language, messages, lookahead=lookahead, rag=self.settings.rag)

    async def _generate(self, command: commands.Generate, job: Job, copy: Desk | None) -> None:
        await asyncio.sleep(self.settings.llm_delay_ms / 1000)
        llm = PersonaModel(self._llm, self._persona, copy or self._desk)
        chat = replace(
            self._chat(command.messages), earlier_reply=command.earlier.text if command.earlier else ""
        )
        async with aclosing(llm.generate(chat, job)) as pieces:
            async for piece in pieces:
                self._draft_has_begun.set()
                if isinstance(piece, ToolCall):
                    self.feed(await proposal(command.request, piece, self._persona.tools, copy))
                else:
                    self.feed(events.Token(command.request, piece))

    async def _synthesise(self, chunk: ChunkAudio, job: Job) -> None:
        async with aclosing(self._engines.voice.speak(speakable(chunk.text), self.language, job)) as sounds:
            async for sound in sounds:
                chunk.sounds.append(sound)
                self.feed(events.AudioReady(chunk.request))
        chunk.finished = True

    async def _run_tool(self, command: commands.RunTool, desk: Desk) -> None:
        result = await run_call(command.call, self._persona.tools, desk)
        self.feed(events.ToolFinished(command.run, result.text, result.failed, result.row))

    def _copy_desk(self) -> None:
        if self._persona.tools:
            records = DraftRecords(self._desk.records)
            self._draft_desk = replace(self._desk, records=records, writes=[*self._desk.writes])
            self._tasks.start("records", self._watch(records))

    async def _watch(self, records: DraftRecords) -> None:
        """Another tab or process may change the records, and cannot tell us. So they are read again."""
        while self.status.drafting:
            await asyncio.sleep(WATCH_RECORDS_EVERY_S)
            with suppress(Exception):  # a tool will meet the same fault, and report it
                if await asyncio.to_thread(records.is_stale) and self.status.drafting:
                    self.feed(events.RecordsChanged())
                    return

    async def _let_draft_begin(self, within_s: float) -> None:
        """A local model's first pass for a draft reads the words and scores their ending, all at once."""
        if self.status.drafting and getattr(self._llm, "repairs", False):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._draft_has_begun.wait(), within_s)

    async def _estimate_end(self, words: str) -> None:
        chat = self._chat((*self.status.history, Message("user", left_open(words))))
        job = Job(Priority.CONFIRMED, owner=self)
        turn = self._listener.turn_so_far(chat)
        if self.settings.turn_detection == "adaptive":  # the others would not wait for a late estimate
            await self._let_draft_begin(ESTIMATE_WAITS_S)
            self.feed(await gather_signs(words, turn, self._engines, self._detector, job))
        else:
            self.feed(await estimate_end(words, turn, self._engines, job))

    def _want_detector(self) -> None:
        """Turns go without it until it has loaded."""

        async def load(loader: Callable[[], Awaitable[EndDetector]]) -> None:
            try:
                self._detector = await loader()
            except Exception as error:
                self.emit(log.Error(message=explain(error, Phrase("end detector"))))

        if self._load_detector and not self._detector and self.settings.turn_detection == "adaptive":
            self._tasks.start("detector", load(self._load_detector))
            self._load_detector = None

    async def _predict(self, asked: commands.Predict) -> None:
        chat = self._chat((*self.status.history, Message("user", left_open(asked.words))))
        job, least = Job(Priority.PREDICTION, owner=self), self.settings.min_confidence / 100
        found = await self._predictor.predict(asked.words, chat, least, job)
        self.feed(events.Predicted(asked.turn, **(vars(found) if found else {})))

    def _read_ahead(self) -> None:
        async def read() -> None:
            if not self._reading.crowded:  # or else no work is done ahead, and nothing else reads the words
                await self._let_draft_begin(READING_WAITS_S)
            words = self.status.words
            messages = self.status.history + ((Message("user", words),) if words else ())
            with suppress(Exception):  # the real request will meet the same fault, and report it
                await prepare(self._engines.llm, self._chat(messages), self._reading)

        self._tasks.start("read ahead", read())

    def _set_alarm(self, alarm: commands.SetAlarm) -> None:
        self._alarm = alarm
        if self._timer:
            self._timer.cancel()
        by_the_clock = [alarm.now_ms, None if self._listener.microphone_on else alarm.heard_ms]
        if times := [ms for ms in by_the_clock if ms is not None]:
            self._timer = self._loop.call_later(
                (min(times) - self.now_ms()) / 1000, self.feed, events.AlarmRang()
            )

    def _ring_if_due(self) -> None:
        if self._alarm.heard_ms is not None and self.heard_ms() >= self._alarm.heard_ms:
            self.feed(events.AlarmRang())
