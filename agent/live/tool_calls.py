"""Runs a confirmed call. Whatever goes wrong becomes its result, so that the agent can say so."""

import asyncio
import inspect
from collections.abc import Sequence

from agent.personas.desk import Desk
from agent.personas.tools import Tool
from agent.tasks import explain, in_own_thread
from agent.text.chat import Message, ToolCall


async def run_call(call: ToolCall, tools: Sequence[Tool], desk: Desk) -> Message:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return Message("tool", f"There is no tool named {call.name[:60]!r}.", failed=True)
    try:
        result = await asyncio.wrap_future(in_own_thread(lambda: tool.run(call.arguments, desk)))
        if inspect.isawaitable(result):
            result = await result
    except Exception as error:
        return Message("tool", explain(error, f"tool {tool.name}"), failed=True)
    return Message("tool", "" if result is None else str(result))
