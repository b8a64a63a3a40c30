"""The talk socket. It only carries frames between the browser and a Runner; docs/protocol.md has them."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, TypeAdapter

from agent.conversation import log
from agent.conversation.events import DocumentsChanged, SettingsChanged
from agent.conversation.log import Entry
from agent.conversation.settings import Settings
from agent.engines.protocols import Engines
from agent.engines.selection import KINDS, Selection, configured
from agent.environment import environment
from agent.errors import AgentError
from agent.live.runner import Runner
from agent.live.typist import Typist
from agent.personas.persona import Persona
from agent.prediction.memory import ShortMemory
from agent.text.fields import Text, number, one_of, whole
from agent.text.validation import validated
from specdemo.access import capacity
from specdemo.access.guard import Guard
from specdemo.access.visitors import COOKIE, visitor_from
from specdemo.classroom.broadcast import Broadcast
from specdemo.documents.following import changes, engines_for
from specdemo.serving.errors import translated
from specdemo.serving.personas import persona_named
from specdemo.serving.sockets import EngineSocket
from specdemo.talk.rows import DatabaseRecords
from specdemo.talk.sentences import DatabaseMemory

INPUTS = ("spoken", "typed")
_LARGEST_NUMBER = 10**9
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class _Input(BaseModel):
    input: Annotated[str, one_of(INPUTS)]


class _Played(BaseModel):
    reply: Annotated[int, whole(_LARGEST_NUMBER)]
    position_ms: Annotated[float, number(_LARGEST_NUMBER)]


class _Typed(BaseModel):
    erase: Annotated[int, whole(_LARGEST_NUMBER)]
    text: Text


logger = logging.getLogger(__name__)


class TalkConsumer(EngineSocket):
    _runner: Runner | None = None
    _over = False

    async def serve(self) -> None:
        self.check_passcode()
        query = {name: value for name, value in self.query.items() if value}
        visitor = visitor_from(self.scope["cookies"])
        persona = await asyncio.to_thread(persona_named, query.pop("persona", "assistant"), visitor)
        selection = Selection.taken_from(query)
        playback_reports = query.pop("playback_reports", "off") == "on"
        typed = self._keys_only = validated(_Input, {"input": query.pop("input", "spoken")}).input == "typed"
        remembered = query.pop("remembered", None)
        settings = Settings().changed(query)
        self._memory = DatabaseMemory(visitor)
        # A client without the cookie could never see or clear what was stored for it.
        stores = remembered is None and visitor == self.scope["cookies"].get(COOKIE)
        with _reserve_capacity(persona, selection, typed):
            engines = await engines_for(persona, selection, visitor, typed=typed)
            self._guard, self._broadcast = Guard(self.meter), Broadcast(visitor)
            self._counts: Counter[str] = Counter()
            runner = self._runner = Runner(
                engines,
                persona,
                settings,
                language=selection.language,
                records=DatabaseRecords(visitor),
                memory=self._memory if stores else ShortMemory([remembered] if remembered else ()),
                playback_reports=playback_reports,
                on_entry=self._send_entry,
                on_audio=self.send_soon,
            )
            self._typist = Typist(runner)
            logger.info(
                "Started: %s, %s, %s", persona.name, selection.language, ", ".join(engines.names.values())
            )
            self.tasks.start("broadcast", self._broadcast.run(runner.now_ms))
            if persona.reads_documents:
                self.tasks.start("documents", _follow_documents(runner, engines, visitor, selection.language))
            try:
                await self._guard.until_a_limit()
            finally:
                await self._end(runner)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self._runner or self._over:  # frames before `ready` are ignored
            return
        try:
            if text_data is not None:
                self._control(self._runner, _json_object(text_data))
            elif self._keys_only:
                raise AgentError("A typed conversation takes no audio. Connect without input=typed.")
            elif bytes_data and len(bytes_data) % 2:
                raise AgentError("An audio frame had an odd number of bytes. Send 16-bit mono PCM at 16 kHz.")
            elif bytes_data and self._guard.admits(bytes_data):
                self._runner.hear(bytes_data)
        except AgentError as error:
            await self.report(str(error))

    async def report(self, message: str) -> None:
        if self._runner:
            self._runner.emit(log.Error(message=message))
        else:
            self.send_soon(json.dumps({"type": "error", "seq": 0, "t_ms": 0, "message": message}))

    def _control(self, runner: Runner, control: dict[str, Any]) -> None:
        match control.pop("type", None):
            case "settings":
                runner.feed(SettingsChanged(runner.settings.changed(control)))
            case "played":
                played = validated(_Played, control)
                runner.played(played.reply, played.position_ms)
            case "typed":
                typed = validated(_Typed, control)
                self._typist.type(typed.erase, typed.text)
            case "end_turn":
                self._typist.end_turn()
            case "microphone_off" if self._keys_only:
                self._typist.pause()
            case "microphone_off":
                runner.microphone_off()
            case "microphone_paused":
                runner.microphone_paused()
            case _:
                raise AgentError(
                    "A control's type must be settings, played, typed, end_turn, microphone_off "
                    "or microphone_paused."
                )

    def _send_entry(self, entry: Entry) -> None:
        if entry["type"] == "error":
            entry = {**entry, "message": translated(entry["message"])}
        elif entry["type"] == "turn_confirmed":
            self._memory.note_turn()
        self.send_soon(line := json.dumps(entry))
        self._broadcast.add(entry, line)
        self._guard.note(entry, len(line))
        self._counts[entry["type"]] += 1

    async def _end(self, runner: Runner) -> None:
        self._over = True
        self.tasks.cancel("broadcast")
        self._typist.close()
        await asyncio.gather(runner.close(), self._broadcast.finish())
        figures = (self._counts[kind] for kind in ("turn_confirmed", "draft_started", "error"))
        logger.info("Ended after %.0f s: %d turns, %d drafts, %d errors", runner.now_ms() / 1000, *figures)


@contextmanager
def _reserve_capacity(persona: Persona, selection: Selection, typed: bool) -> Iterator[None]:
    kinds = (kind for kind in KINDS if not (typed and kind == "stt"))
    local = persona.reads_documents or not all(configured(kind, selection).hosted for kind in kinds)
    full = _("The server is full: it is talking to as many people as it can. Try again in a while.")
    with (
        capacity.reserve("talkers", environment().max_talkers, full),
        capacity.reserve("local_talkers", environment().max_local_talkers, full) if local else nullcontext(),
    ):
        yield


async def _follow_documents(runner: Runner, engines: Engines, visitor: str, language: str) -> None:
    try:
        async for _change in changes(engines, visitor, language):
            runner.feed(DocumentsChanged())
    except AgentError as error:
        runner.emit(log.Error(message=str(error)))


def _json_object(text: str) -> dict[str, Any]:
    try:
        return validated(_JSON_OBJECT, json.loads(text))
    except (ValueError, RecursionError):
        raise AgentError('A text frame must be JSON, such as {"type": "settings", "mode": "off"}.') from None
