"""The talk socket. It only carries frames between the browser and a Runner; docs/protocol.md has them."""

import asyncio
import json
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from autobahn.exception import Disconnected
from channels.generic.websocket import AsyncWebsocketConsumer

from agent.conversation.events import DocumentsChanged, SettingsChanged
from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.engines.protocols import Engines
from agent.errors import AgentError
from agent.runtime.catalogue import Selection
from agent.runtime.fields import Fields
from agent.runtime.runner import Runner
from agent.runtime.tasks import Tasks
from agent.runtime.typist import Typist
from specdemo.documents.following import changes, engines_for
from specdemo.personas import persona_named
from specdemo.rows import DatabaseRecords
from specdemo.visitors import visitor_from
from specdemo.watch.broadcast import Broadcast

REFUSED = 4400
INPUTS = ("spoken", "typed")
_LARGEST_NUMBER = 10**9


class TalkConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    async def __call__(self, *arguments: Any) -> None:
        self._runner: Runner | None = None
        self._typist: Typist | None = None
        self._tasks = Tasks()
        self._outgoing: asyncio.Queue[Entry | bytes] = asyncio.Queue()
        try:
            await super().__call__(*arguments)
        finally:  # not in disconnect(), which an exception skips
            await self._tasks.close()
            if self._typist:
                self._typist.close()
            if self._runner:
                await self._runner.close()
                await self._broadcast.send_news(live=False)

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would first wait for the one sync thread, so any slow query would stall the audio.
        await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        await self.accept()
        self._visitor = visitor_from(self.scope["cookies"])
        self._broadcast = Broadcast(self.channel_layer, self.channel_name, self._visitor)
        self._tasks.start("conversation", self._converse())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self._runner:  # nothing counts before `ready`
            return
        try:
            if text_data is not None:
                _control(self._runner, self._typist, text_data)
            elif self._typist:
                raise AgentError("A typed conversation takes no audio. Connect without input=typed.")
            elif bytes_data and len(bytes_data) % 2:
                raise AgentError("An audio frame had an odd number of bytes. Send 16-bit mono PCM at 16 kHz.")
            elif bytes_data:
                self._runner.hear(bytes_data)
        except AgentError as error:
            self._runner.log("error", message=str(error))

    async def watch_catch_up(self, request: dict[str, Any]) -> None:
        await self._broadcast.catch_up(request)

    def _send_entry(self, entry: Entry) -> None:
        self._outgoing.put_nowait(entry)
        self._broadcast.log.append(entry)

    async def _converse(self) -> None:
        try:
            self._runner = await self._start_runner(
                dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
            )
        except AgentError as error:
            await self.send(json.dumps({"type": "error", "seq": 0, "t_ms": 0, "message": str(error)}))
            await self.close(REFUSED)
            return
        self._tasks.start("broadcast", self._broadcast.run(self._runner.now_ms))
        with suppress(Disconnected):  # the browser can go before Daphne has said so
            while True:
                frame = await self._outgoing.get()
                await (
                    self.send(bytes_data=frame) if isinstance(frame, bytes) else self.send(json.dumps(frame))
                )

    async def _start_runner(self, query: dict[str, str]) -> Runner:
        persona = persona_named(query.pop("persona", "assistant"))
        selection = Selection.taken_from(query)
        playback_reports = query.pop("playback_reports", "off") == "on"
        typed = Fields({"input": query.pop("input", "spoken")}).choice("input", INPUTS) == "typed"
        settings = Settings().changed(query)
        engines = await engines_for(persona, selection, self._visitor, typed=typed)
        runner = Runner(
            engines,
            persona,
            settings,
            language=selection.language,
            records=DatabaseRecords(self._visitor),
            playback_reports=playback_reports,
            on_entry=self._send_entry,
            on_audio=self._outgoing.put_nowait,
        )
        self._typist = Typist(runner) if typed else None
        if persona.reads_documents:
            self._tasks.start("documents", self._follow_documents(runner, engines))
        return runner

    async def _follow_documents(self, runner: Runner, engines: Engines) -> None:
        try:
            async for _ in changes(engines, self._visitor):
                runner.feed(DocumentsChanged())
        except AgentError as error:
            runner.log("error", message=str(error))


def _control(runner: Runner, typist: Typist | None, text: str) -> None:
    try:
        control = Fields(json.loads(text))
    except (ValueError, RecursionError):
        raise AgentError('A text frame must be JSON, such as {"type": "settings", "mode": "off"}.') from None
    match control.values.pop("type", None):
        case "settings":
            runner.feed(SettingsChanged(runner.settings.changed(control.values)))
        case "played":
            runner.played(
                control.whole("reply", _LARGEST_NUMBER), control.number("position_ms", _LARGEST_NUMBER)
            )
        case "typed" if typist:
            typist.type(control.whole("erase", _LARGEST_NUMBER), control.text("text"))
        case "typed":
            raise AgentError("A spoken conversation takes no typing. Connect with input=typed.")
        case "microphone_off" if typist:
            typist.pause()
        case "microphone_off":
            runner.microphone_off()
        case _:
            raise AgentError("A control's type must be settings, played, typed or microphone_off.")
