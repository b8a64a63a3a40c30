"""Behaviours for the stand-in's chat, after what compatible servers are reported to do."""

import asyncio
import json
import re
import threading
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from aiohttp import web

from tests.support.stand_in import Behaviour, says, streams

Json = dict[str, Any]
Rule = Callable[[Json], str | None]  # gives the server's complaint about a request, if it has one


def spells(text: str, size: int = 3, **options: Any) -> Behaviour:
    """Cuts the text anywhere, also inside marks."""
    return streams(*({"content": text[at : at + size]} for at in range(0, len(text), size)), **options)


def fragment(name: str | None = None, arguments: Any = None, **fields: Any) -> Json:
    function = {key: value for key, value in (("name", name), ("arguments", arguments)) if value is not None}
    return {"tool_calls": [{**fields, "function": function}]}


def books(calling: Behaviour, telling: Behaviour | None = None) -> Behaviour:
    """Answers the user with `calling`, and a tool's result with `telling`."""

    async def behaviour(request: web.Request) -> web.StreamResponse:
        has_result = (await request.json())["messages"][-1]["role"] == "tool"
        return await ((telling or says("Booked.")) if has_result else calling)(request)

    return behaviour


def checking(rule: Rule, then: Behaviour, status: int = 400) -> Behaviour:
    async def behaviour(request: web.Request) -> web.StreamResponse:
        if complaint := rule(await request.json()):
            return web.json_response({"error": {"message": complaint}}, status=status)
        return await then(request)

    return behaviour


def strict_roles(body: Json) -> str | None:
    """The rules of Mistral's validator and of strict chat templates, together."""
    messages = body["messages"]
    roles = [message["role"] for message in messages]
    follows = {"system": {"user"}, "user": {"assistant"}, "assistant": {"user", "tool"}}
    for before, role in pairwise(roles):
        if role not in follows.get(before, {"assistant", "tool"}):
            return f"Unexpected role '{role}' after role '{before}'"
    spoken = [m["role"] for m in messages if m["role"] in ("user", "assistant") and "tool_calls" not in m]
    if spoken != ["user", "assistant"] * (len(spoken) // 2) + ["user"]:
        return "Roles must alternate, except for tool calls and results"
    if any(bool(m["content"]) == ("tool_calls" in m) for m in messages if m["role"] == "assistant"):
        return "An assistant message has either content or calls"
    ids = [call["id"] for message in messages for call in message.get("tool_calls", ())]
    if ids != [message["tool_call_id"] for message in messages if message["role"] == "tool"]:
        return "Calls and results do not match"
    return None if all(re.fullmatch("[a-zA-Z0-9]{9}", each) for each in ids) else "An id has nine characters"


def signed_calls(body: Json) -> str | None:
    """Gemini signs the first call of each reply, and wants that signature back."""
    firsts = [message["tool_calls"][0] for message in body["messages"] if "tool_calls" in message]
    return None if all("extra_content" in call for call in firsts) else "A call has no thought_signature"


def thoughts_returned(body: Json) -> str | None:
    """DeepSeek's rule when it thinks."""
    lacking = any("tool_calls" in m and "reasoning_content" not in m for m in body["messages"])
    return "The `reasoning_content` must be passed back" if lacking else None


def refusing(*names: str, with_tools: bool = False) -> Rule:
    def rule(body: Json) -> str | None:
        sent = [name for name in names if f'"{name}":' in json.dumps(body)]
        return f"Unsupported parameter: '{sent[0]}'" if sent and ("tools" in body or not with_tools) else None

    return rule


def tools_without_thinking(body: Json) -> str | None:
    """Some of OpenAI's models think unless told not to, and then take no tools."""
    if "tools" in body and body.get("reasoning_effort") != "none":
        return "Tools with reasoning_effort are not supported. Set reasoning_effort to 'none'."
    return None


class LazyModel:
    """Like Ollama, it loads for the first request, and gives up if that request is closed."""

    def __init__(self, then: Behaviour) -> None:
        self.loading, self.may_finish = threading.Event(), threading.Event()
        self.aborts = 0
        self._then = then

    async def __call__(self, request: web.Request) -> web.StreamResponse:
        is_first = not self.loading.is_set()
        self.loading.set()
        try:
            while not self.may_finish.is_set():  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            if is_first:
                self.aborts += 1
                self.loading.clear()
            raise
        return await self._then(request)
