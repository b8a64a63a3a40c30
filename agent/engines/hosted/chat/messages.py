"""Writes a chat as the API's messages, in an order that the strictest servers accept."""

import json
from collections.abc import Sequence
from typing import Any

from agent.engines.protocols import Chat
from agent.text.chat import Message, ToolCall
from agent.text.words import estimated_tokens

# Ollama's default context is 4,096 tokens. This leaves room for the prompt, the tools and the reply.
HISTORY_TOKENS = 1500
_TOKENS_AROUND_A_MESSAGE = 5  # the chat template's
NOTHING_SAID = "..."  # fills a turn that strict servers expect. They refuse an empty one
Json = dict[str, Any]


def chat_body(chat: Chat) -> Json:
    body: Json = {"messages": api_messages(_recent(chat.messages))}
    if chat.tools:
        functions = (
            {"name": t.name, "description": t.description, "parameters": t.schema} for t in chat.tools
        )
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    return body


def api_messages(messages: Sequence[Message]) -> list[Json]:
    """One system message, with the notes in it. Then the user and the assistant take turns."""
    turns: list[Json] = []
    for index, message in enumerate(messages):
        if message.call:
            _add_call(turns, message.call, _call_id(index))
        elif message.role == "tool":
            result = f"Failed: {message.text}" if message.failed else message.text
            turns.append({"role": "tool", "tool_call_id": _call_id(index - 1), "content": result})
        elif message.role != "system":
            _add_text(turns, message.role, message.text)
    if turns and turns[0]["role"] != "user":
        turns.insert(0, {"role": "user", "content": NOTHING_SAID})
    prompt = "\n".join(message.text for message in messages if message.role == "system")
    return [{"role": "system", "content": prompt}, *turns] if prompt else turns


def _call_id(index: int) -> str:
    return f"call{index:05}"  # Mistral takes exactly nine letters and digits


def _add_text(turns: list[Json], role: str, text: str) -> None:
    last = turns[-1]["role"] if turns else None
    if last == role:  # the reply between them was never heard
        turns[-1]["content"] += f" {text}"
        return
    if (last, role) == ("tool", "user"):  # the user spoke before the result was told
        turns.append({"role": "assistant", "content": NOTHING_SAID})
    turns.append({"role": role, "content": text or NOTHING_SAID})


def _add_call(turns: list[Json], call: ToolCall, call_id: str) -> None:
    """Each call has a message of its own, as Llama's templates demand, unless it must stay with another."""
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    sent = {"id": call_id, "type": "function", "function": function, **call.extra.get("call", {})}
    last = next((turn for turn in reversed(turns) if turn["role"] != "tool"), {})
    if call.extra.get("joins_previous") and "tool_calls" in last:
        last["tool_calls"].append(sent)
        return
    said = turns.pop()["content"] if turns and turns[-1]["role"] == "assistant" else ""
    turns.append(
        {"role": "assistant", "content": said, "tool_calls": [sent], **call.extra.get("message", {})}
    )


def _recent(messages: Sequence[Message]) -> list[Message]:
    """The prompt and the latest whole turns. The examples are left out: only the small model needs them."""
    prompt, *history = (message for message in messages if not message.example)
    start, tokens = len(history), 0
    for index in reversed(range(len(history))):
        tokens += _tokens_in(history[index])
        if tokens > HISTORY_TOKENS and start < len(history):
            return [prompt, *history[start:]]
        if history[index].role == "user":
            start = index
    return [prompt, *history]


def _tokens_in(message: Message) -> int:
    call = message.call and json.dumps([message.call.name, message.call.arguments], ensure_ascii=False)
    return estimated_tokens(call or message.text) + _TOKENS_AROUND_A_MESSAGE
