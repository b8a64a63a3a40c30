"""A chat model on any OpenAI-compatible server, streamed, with native tool calls."""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any, NamedTuple

from openai import APIStatusError, BadRequestError, PermissionDeniedError
from openai.types.chat import ChatCompletionChunk, ChatCompletionTokenLogprob

from agent.engines.environment import variable
from agent.engines.hosted.openai_service import Service, service_for
from agent.engines.hosted.stalls import without_stalls
from agent.engines.protocols import Chat, Job, LanguageModel
from agent.errors import AgentError
from agent.personas.persona import Persona
from agent.text.chat import Message, ToolCall
from agent.text.thinking import ThinkingFilter
from agent.text.words import estimated_tokens

MAX_TOKENS = 1024  # with room for a model that thinks first
LONGEST_REPLY_CHARACTERS = 2000  # some servers ignore the limit on tokens
HISTORY_CHARACTERS = 8000  # small enough for the default context of local servers
_FACTS = {"en": "You know these facts:", "zh": "你知道这些事实："}
_NO_MORE = {
    "en": "If neither these nor a tool gives the answer, say that you do not know.",
    "zh": "这些事实和工具都回答不了的问题，就说你不清楚。",
}


class Completion(NamedTuple):
    text: str
    tokens: list[ChatCompletionTokenLogprob]
    prompt_tokens: int


def load(model: str, *_: object) -> "OpenAIModel":
    return OpenAIModel(service_for("llm"), model, _extra_body())


def _extra_body() -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(body := json.loads(variable("SPECDEMO_LLM_EXTRA_BODY", "{}")), dict):
            return body
    raise AgentError('SPECDEMO_LLM_EXTRA_BODY must be a JSON object, such as {"temperature": 0}.')


class OpenAIModel(LanguageModel):
    def __init__(self, service: Service, model: str, extra_body: dict[str, Any]) -> None:
        self._service = service
        self._model = model
        self._extra_body = extra_body
        self._limit: dict[str, Any] = {
            "max_completion_tokens" if service.is_openai else "max_tokens": MAX_TOKENS
        }
        self._gives_probabilities = True

    async def prepare(self, chat: Chat, job: Job) -> None:
        self._service.warm()

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        thinking, characters, finish_reason = ThinkingFilter(), 0, None
        calls: dict[int, list[str]] = {}  # name and arguments, which come in fragments
        async with self._service.request(self._model), aclosing(self._chunks(chat, job)) as chunks:
            async for chunk in chunks:
                for choice in (chunk.choices or [])[:1]:
                    finish_reason = choice.finish_reason or finish_reason
                    if not choice.delta:
                        continue
                    for fragment in choice.delta.tool_calls or ():
                        call = calls.setdefault(fragment.index, ["", ""])
                        if function := fragment.function:
                            call[0] = function.name or call[0]
                            call[1] += function.arguments or ""
                    if text := thinking.spoken_part(choice.delta.content or ""):
                        characters += len(text)
                        yield text
                if characters > LONGEST_REPLY_CHARACTERS:
                    return
        if not finish_reason:
            raise AgentError(f"The answer from {self._service.host} was cut short.")
        if finish_reason == "length" and not characters and not calls:
            raise AgentError(
                f"{self._model} used up its tokens thinking. Switch that off in SPECDEMO_LLM_EXTRA_BODY."
            )
        for checked in [self._checked_call(*call) for call in calls.values()]:
            yield checked

    async def complete(self, messages: Sequence[Message]) -> Completion:
        """A whole reply, with its tokens' probabilities if the server gives them."""
        async with self._service.request(self._model), asyncio.timeout(self._service.stall_s):
            try:
                return await self._completion(messages, self._gives_probabilities)
            except (BadRequestError, PermissionDeniedError):  # reasoning models refuse to give probabilities
                completion = await self._completion(messages, with_probabilities=False)
                self._gives_probabilities = False
                return completion

    async def _completion(self, messages: Sequence[Message], with_probabilities: bool) -> Completion:
        options = self._limit | ({"logprobs": True, "top_logprobs": 5} if with_probabilities else {})
        reply = await self._service.client.chat.completions.create(
            model=self._model, messages=_api_messages(messages), extra_body=options | self._extra_body
        )
        if not reply.choices:
            raise ValueError("no choices")
        choice = reply.choices[0]
        text = ThinkingFilter().spoken_part(whole := choice.message.content or "")
        tokens = choice.logprobs.content if choice.logprobs and text.strip() == whole.strip() else None
        read = reply.usage.prompt_tokens if reply.usage else sum(estimated_tokens(m.text) for m in messages)
        return Completion(text[:LONGEST_REPLY_CHARACTERS], tokens or [], read)

    async def _chunks(self, chat: Chat, job: Job) -> AsyncGenerator[ChatCompletionChunk]:
        options = self._limit | {"stream_options": {"include_usage": True}}
        if chat.tools:
            functions = (
                {"name": t.name, "description": t.description, "parameters": t.schema} for t in chat.tools
            )
            options["tools"] = [{"type": "function", "function": function} for function in functions]
        messages = _api_messages(_recent(_with_facts(chat)))
        prompt_tokens = estimated_tokens(json.dumps([messages, options.get("tools")], ensure_ascii=False))
        # The server's own count comes last, so a cancelled stream only ever has an estimate.
        usage: dict[str, Any] = {"prompt_tokens": prompt_tokens, "tokens": 0, "estimated": True}
        job.trace("usage", dict(usage))
        try:
            async with asyncio.timeout(self._service.stall_s):
                stream = await self._service.client.chat.completions.create(
                    model=self._model, messages=messages, stream=True, extra_body=options | self._extra_body
                )
            async with stream:  # only leaving this block stops the server generating, and billing
                async for chunk in without_stalls(stream, self._service.stall_s):
                    usage = _counted(usage, chunk)
                    yield chunk
        except APIStatusError:
            usage = {"prompt_tokens": 0, "tokens": 0, "estimated": False}  # refused, so not billed
            raise
        finally:
            job.trace("usage", usage)

    def _checked_call(self, name: str, arguments: str) -> ToolCall:
        try:
            parsed = json.loads(arguments or "{}", parse_constant=str)
        except ValueError:
            parsed = None
        if not name or not isinstance(parsed, dict):
            raise AgentError(
                f"{self._model} called {name or 'a tool'} with broken arguments, so nothing was run."
            )
        return ToolCall(name, parsed)


def _counted(usage: dict[str, Any], chunk: ChatCompletionChunk) -> dict[str, Any]:
    if (exact := chunk.usage) and exact.prompt_tokens:
        return {
            "prompt_tokens": exact.prompt_tokens,
            "tokens": exact.completion_tokens or 0,
            "estimated": False,
        }
    deltas = (
        choice.delta.model_dump(exclude={"role"}, warnings=False)
        for choice in chunk.choices or ()
        if choice.delta
    )
    return usage | {"tokens": usage["tokens"] + sum(any(delta.values()) for delta in deltas)}


def _with_facts(chat: Chat) -> Sequence[Message]:
    """Adds the sheet to the prompt. A sheet with no `unknown` answer leaves other questions to the model."""
    if not chat.sheet:
        return chat.messages
    facts = [
        Persona.in_language(fact.answer, chat.language) for fact in chat.sheet.facts if not fact.courtesy
    ]
    prompt, *rest = chat.messages
    lines = [prompt.text, _FACTS[chat.language], *facts] if facts else [prompt.text]
    if chat.sheet.unknown:
        lines.append(_NO_MORE[chat.language])
    return [replace(prompt, text="\n".join(lines)), *rest]


def _recent(messages: Sequence[Message]) -> list[Message]:
    """The prompt and the latest whole turns. The examples are left out: only the small model needs them."""
    prompt, *history = (message for message in messages if not message.example)
    start, characters = len(history), 0
    for index in reversed(range(len(history))):
        characters += len(history[index].text)
        if characters > HISTORY_CHARACTERS and start < len(history):
            return [prompt, *history[start:]]
        if history[index].role == "user":
            start = index
    return [prompt, *history]


def _api_messages(messages: Sequence[Message]) -> list[Any]:
    wire: list[Any] = []
    for index, message in enumerate(messages):
        if call := message.call:
            function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
            tool_call = {"id": f"call{index:05}", "type": "function", "function": function}
            wire.append({"role": "assistant", "content": message.text, "tool_calls": [tool_call]})
        elif message.role == "tool":
            result = f"Failed: {message.text}" if message.failed else message.text
            wire.append({"role": "tool", "tool_call_id": f"call{index - 1:05}", "content": result})
        elif wire and wire[-1]["role"] == message.role == "user":  # some templates need roles to alternate
            wire[-1]["content"] += f" {message.text}"
        else:
            wire.append({"role": message.role, "content": message.text})
    return wire
