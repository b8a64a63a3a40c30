"""Runs a confirmed call. Whatever goes wrong becomes its result, so that the agent can say so."""

import asyncio
import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.personas.desk import Desk, Record, Records, Write
from agent.personas.tools import Tool
from agent.tasks import explain, in_own_thread
from agent.text.chat import Message, ToolCall


async def run_call(call: ToolCall, tools: Sequence[Tool], desk: Desk) -> Message:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return Message("tool", f"There is no tool named {call.name[:60]!r}.", failed=True)
    records = _WatchedRecords(desk.records)
    own_desk = replace(desk, records=records)
    try:
        result = await asyncio.wrap_future(in_own_thread(lambda: tool.run(call.arguments, own_desk)))
        if inspect.isawaitable(result):
            result = await result
    except Exception as error:
        return Message("tool", explain(error, f"tool {tool.name}"), failed=True)
    desk.writes.extend(records.writes)
    row = records.writes[-1].after.number if records.writes else None
    return Message("tool", "" if result is None else str(result), row=row)


class _WatchedRecords:
    """Notes which rows one call writes."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.writes: list[Write] = []

    def add(self, kind: str, details: dict[str, Any]) -> Record:
        record = self._records.add(kind, details)
        self.writes.append(Write(None, record))
        return record

    def latest(self, kind: str) -> Record | None:
        return self._records.latest(kind)

    def standing(self, kind: str) -> list[Record]:
        return self._records.standing(kind)

    def save(self, record: Record) -> None:
        before = next((row for row in self.standing(record.kind) if row.number == record.number), None)
        self._records.save(record)
        self.writes.append(Write(before, record))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._records, name)
