"""Gives the machine's parts the time and collects their outputs, so that they need no clock and no I/O."""

import itertools
from dataclasses import dataclass
from typing import Any

from agent.conversation.commands import Command, SetAlarm
from agent.conversation.log import Body


@dataclass(frozen=True)
class Record:
    """An entry for the event log."""

    kind: str
    fields: dict[str, Any]


Output = Command | Record


class Clock:
    """The time as the driver last told it. Asking about a future moment sets an alarm for it."""

    def __init__(self) -> None:
        self.ms = 0
        self.alarm_ms: int | None = None

    def set(self, ms: int) -> None:
        self.ms, self.alarm_ms = ms, None

    def reached(self, moment_ms: int) -> bool:
        if self.ms < moment_ms and (self.alarm_ms is None or moment_ms < self.alarm_ms):
            self.alarm_ms = moment_ms
        return self.ms >= moment_ms


class Outbox:
    def __init__(self) -> None:
        self.now = Clock()
        self.heard = Clock()  # how far the microphone's audio has been processed. A stall stops it
        self._outputs: list[Output] = []
        self._ids = itertools.count(1)

    def new_id(self) -> int:
        return next(self._ids)

    def send(self, command: Command) -> None:
        self._outputs.append(command)

    def log(self, body: Body) -> None:
        self._outputs.append(Record(body.entry_type, body.as_dict()))

    def drain(self) -> list[Output]:
        outputs, self._outputs = self._outputs, []
        return [*outputs, SetAlarm(self.now.alarm_ms, self.heard.alarm_ms)]
