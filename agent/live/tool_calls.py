"""Runs a call, or foresees its result. Whatever goes wrong becomes the result, for the agent to say."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from agent.conversation.events import CallProposed
from agent.live.records import CallRecords
from agent.personas.desk import Desk
from agent.personas.tools import Tool
from agent.tasks import explain, in_own_thread
from agent.text.chat import Message, ToolCall


async def run_call(call: ToolCall, tools: Sequence[Tool], desk: Desk) -> Message:
    if not (tool := _tool_of(call, tools)):
        return Message("tool", f"There is no tool named {call.name[:60]!r}.", failed=True)
    return await _result(tool, desk, lambda own_desk: tool.run(call.arguments, own_desk))


async def proposal(request: int, call: ToolCall, tools: Sequence[Tool], copy: Desk | None) -> CallProposed:
    """Given a draft's `copy` of the desk, it has the result that the tool's author expects."""
    tool = _tool_of(call, tools)
    if not tool or tool.waits:
        return CallProposed(request, call)
    if tool.read_only or not (copy and (expected := tool.expected)):
        return CallProposed(request, call, tool.read_only, expects=bool(tool.expected))
    result = await _result(tool, copy, lambda desk: expected(**tool.checked(call.arguments, desk)))
    return CallProposed(request, call, expects=True, expected=None if result.failed else result)


def _tool_of(call: ToolCall, tools: Sequence[Tool]) -> Tool | None:
    return next((tool for tool in tools if tool.name == call.name), None)


async def _result(tool: Tool, desk: Desk, work: Callable[[Desk], Any]) -> Message:
    records = CallRecords(desk.records, read_only=tool.read_only)
    try:
        result = await asyncio.wrap_future(in_own_thread(lambda: work(replace(desk, records=records))))
        if inspect.isawaitable(result):
            result = await result
    except Exception as error:
        return Message("tool", explain(error, f"tool {tool.name}"), failed=True)
    desk.writes.extend(records.writes)
    row = records.writes[-1].after.number if records.writes else None
    return Message("tool", "" if result is None else str(result), row=row)
