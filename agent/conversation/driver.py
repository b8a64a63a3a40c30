"""What the runner and the simulator share: feeding the machine and keeping its log."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any

from agent.conversation import log
from agent.conversation.commands import Command, Playback, Status
from agent.conversation.events import Event
from agent.conversation.ledger.accounts import MILESTONES, Ledger
from agent.conversation.log import FORMAT_VERSION, Body, Entry
from agent.conversation.machine import Conversation
from agent.conversation.outbox import Output, Record
from agent.conversation.repair import Reuse
from agent.conversation.settings import Settings


class Driver(ABC):
    def __init__(
        self,
        settings: Settings,
        language: str,
        on_entry: Callable[[Entry], None],
        *,
        can_act: bool = True,
        reuse: Reuse | None = None,
    ) -> None:
        self.machine = Conversation(settings, language, can_act=can_act, reuse=reuse)
        self.status = Status(settings)
        self.language = language
        self._on_entry = on_entry
        self._ledger = Ledger()
        self._seq = 0
        self._stretches = 0
        self._inbox: deque[Event] = deque()

    @property
    def settings(self) -> Settings:
        return self.status.settings

    @abstractmethod
    def now_ms(self) -> int: ...

    @abstractmethod
    def heard_ms(self) -> int: ...

    @abstractmethod
    def obey(self, command: Command) -> None: ...

    def new_stretch(self) -> int:
        """Its id. The microphone and the keyboard count together, so that a conversation can have both."""
        self._stretches += 1
        return self._stretches

    def announce(self, **details: Any) -> None:
        ready = log.Ready(format=FORMAT_VERSION, settings=self.settings, language=self.language)
        self.log(ready.entry_type, **ready.as_dict(), **details)

    def feed(self, event: Event) -> None:
        """If obeying a command feeds a new event, that event waits until the other commands are obeyed."""
        self._inbox.append(event)
        if len(self._inbox) > 1:
            return
        try:
            while self._inbox:
                for output in self.machine.handle(self._inbox[0], self.now_ms(), self.heard_ms()):
                    self._take(output)
                self._inbox.popleft()
        finally:
            self._inbox.clear()

    def _take(self, output: Output) -> None:
        match output:
            case Status():
                self.status = output
            case Record():
                self.log(output.kind, **output.fields)
            case Playback():
                self.emit(log.Playback(reply=output.reply, action=output.action))
                self.obey(output)
            case _:
                self.obey(output)

    def emit(self, body: Body) -> None:
        self.log(body.entry_type, **body.as_dict())

    def log(self, kind: str, /, **fields: Any) -> None:
        entry = {"type": kind, "seq": self._seq, "t_ms": self.now_ms(), **fields}
        self._seq += 1
        self._ledger.add(entry)
        self._on_entry(entry)
        if kind in MILESTONES:
            self.emit(self._ledger.entry_for(entry["reply"]))
