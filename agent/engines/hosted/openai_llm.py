"""A chat model on any OpenAI-compatible server, streamed, with tool calls. Its parts are in `chat`."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from openai import APIStatusError, BadRequestError, PermissionDeniedError
from openai.types.chat import ChatCompletionTokenLogprob

from agent.engines.hosted.chat.answer import Answer, text_of
from agent.engines.hosted.chat.messages import Json, api_messages, chat_body
from agent.engines.hosted.chat.options import Options
from agent.engines.hosted.chat.servers import SERVERS, Server, identify
from agent.engines.hosted.chat.streams import Streams
from agent.engines.hosted.openai_service import Service, service_for
from agent.engines.protocols import Chat, Job, LanguageModel
from agent.environment import environment
from agent.errors import AgentError
from agent.text.chat import Message, ToolCall
from agent.text.thinking import ThinkingFilter, reads_like_a_thought
from agent.text.words import estimated_tokens

LONGEST_REPLY_CHARACTERS = 2000  # some servers ignore the limit on tokens
FIRST_REPLY_HOLD_S = 1.0  # it may turn out to be a thought. One that reads like a thought is held to its end
GREETING = Message("user", "Say hello, in one word.")


class Completion(NamedTuple):
    text: str
    tokens: list[ChatCompletionTokenLogprob]
    prompt_tokens: int


def load(model: str, *_: object) -> "OpenAIModel":
    return OpenAIModel(service_for("llm"), model, environment().llm_extra_body)


class OpenAIModel(LanguageModel):
    def __init__(self, service: Service, model: str, extra_body: dict[str, Any]) -> None:
        self._service = service
        self._model = model
        self._options = Options(extra_body, "max_completion_tokens" if service.is_openai else "max_tokens")
        self._streams = Streams(service, model)
        self._gives_probabilities = True
        # Whether replies start with a thought that has no opening mark. None until a reply has shown it.
        self._starts_thinking: bool | None = False if service.is_openai else None
        self._server: Server | None = None
        self._meeting: asyncio.Task[None] | None = None

    async def prepare(self, chat: Chat, job: Job) -> None:
        if self._meeting or self._service.is_openai:
            self._service.warm()
        else:
            self._meeting = asyncio.create_task(self._meet(chat))
        with suppress(TimeoutError):
            await asyncio.wait_for(self.wait_until_loaded(), self._service.stall_s)

    async def wait_until_loaded(self) -> None:
        """Waits for the greeting that `prepare` started. That goes on if this call is cancelled."""
        if self._meeting and not self._meeting.done():
            await asyncio.wait([self._meeting])

    async def _meet(self, chat: Chat) -> None:
        """Greets a server of the user's own, where that is free. It loads the model, and shows its habits."""

        async def greet() -> None:
            with suppress(AgentError):  # the real request will meet the same fault, and report it
                async for _ in self.generate(replace(chat, messages=(*chat.messages[:1], GREETING)), Job()):
                    pass

        self._server = await identify(self._service)
        if self._server:
            await greet()
            if await self._streams.wait_for_load():
                await greet()

    def advice_on_tools(self) -> str:
        """For `doctor`: what makes this server give tool calls."""
        servers = [self._server] if self._server else SERVERS.values()
        return " ".join(f"With {server.name}, {server.for_tools}." for server in servers)

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        characters = 0
        async with self._service.request(self._model), aclosing(self._pieces(chat, job)) as pieces:
            async for piece in pieces:
                yield piece
                characters += len(piece) if isinstance(piece, str) else 0
                if characters > LONGEST_REPLY_CHARACTERS:
                    return

    async def _pieces(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        answer = Answer(self._model, chat.tools, may_start_thinking=self._starts_thinking is not False)
        has_spoken = False
        async with aclosing(self._chunks(chat, answer, job)) as chunks:
            async for chunk in chunks:
                tokens = answer.release() if chunk is None else answer.read((chunk.get("choices") or [{}])[0])
                has_spoken |= any(map(str.strip, tokens))
                self._learn(answer, has_spoken)
                for token in tokens:
                    yield token
        if not answer.finish_reason:
            raise AgentError("The answer from %(host)s was cut short.", host=self._service.host)
        ran_out = answer.finish_reason == "length"
        rest = [] if ran_out and self._holds_a_thought(answer) else answer.finish()
        if ran_out and not (has_spoken or rest):
            raise AgentError(
                "%(model)s used up its tokens thinking. Switch that off in SPECDEMO_LLM_EXTRA_BODY.",
                model=self._model,
            )
        self._learn(answer, any(isinstance(piece, str) and piece.strip() for piece in rest))
        for piece in rest:
            yield piece

    def _learn(self, answer: Answer, has_answered: bool) -> None:
        if answer.thinking.started_thinking or (has_answered and self._starts_thinking is None):
            self._starts_thinking = answer.thinking.started_thinking

    def _holds_a_thought(self, answer: Answer) -> bool:
        return bool(answer.held and (self._starts_thinking or reads_like_a_thought("".join(answer.held))))

    async def _chunks(self, chat: Chat, answer: Answer, job: Job) -> AsyncGenerator[Json | None]:
        """The chunks, and None when the start of a first reply has been held long enough."""
        body = chat_body(chat)
        prompt_tokens = estimated_tokens(json.dumps([*body.values()], ensure_ascii=False))
        # The server's own count comes last, so a cancelled stream only ever has an estimate.
        usage: Json = {"prompt_tokens": prompt_tokens, "tokens": 0, "estimated": True}
        job.trace("usage", dict(usage))
        body |= {"stream_options": {"include_usage": True}}
        try:
            async with self._streams.open(partial(self._send, body, stream=True)) as stream:
                until = None
                while not stream.has_ended:
                    may_release = answer.held and not self._holds_a_thought(answer)
                    until = (until or time.monotonic() + FIRST_REPLY_HOLD_S) if may_release else None
                    chunk = await stream.next(until)
                    usage = _counted(usage, chunk or {})
                    if not stream.has_ended:
                        yield chunk
        except APIStatusError:
            usage = {"prompt_tokens": 0, "tokens": 0, "estimated": False}  # refused, so not billed
            raise
        finally:
            job.trace("usage", usage)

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
        options = {"logprobs": True, "top_logprobs": 5} if with_probabilities else {}
        reply = await self._send({"messages": api_messages(messages), **options}, stream=False)
        if not reply.choices:
            raise ValueError("no choices")
        choice, thinking = reply.choices[0], ThinkingFilter()
        whole = text_of(choice.message.content)
        text = thinking.spoken_part(whole) + thinking.finish()
        tokens = choice.logprobs.content if choice.logprobs and text.strip() == whole.strip() else None
        read = reply.usage.prompt_tokens if reply.usage else sum(estimated_tokens(m.text) for m in messages)
        return Completion(text[:LONGEST_REPLY_CHARACTERS], tokens or [], read)

    async def _send(self, body: Json, *, stream: bool) -> Any:
        async def post(whole: Json) -> Any:
            return await self._service.client.chat.completions.create(
                model=self._model, messages=[], stream=stream, extra_body=whole
            )

        return await self._options.send(body, post)


def _counted(usage: Json, chunk: Json) -> Json:
    if (exact := chunk.get("usage")) and exact.get("prompt_tokens"):
        tokens = exact.get("completion_tokens") or 0
        return {"prompt_tokens": exact["prompt_tokens"], "tokens": tokens, "estimated": False}
    deltas = (choice.get("delta") or {} for choice in chunk.get("choices") or ())
    written = sum(any(value for name, value in delta.items() if name != "role") for delta in deltas)
    return usage | {"tokens": usage["tokens"] + written}
