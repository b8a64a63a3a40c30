"""The local language model as an engine. It adds tool calls, which the small model cannot make reliably.

On its own, the model invents arguments. So the call is read from the user's words. The model only chooses, by
likelihood, when the user said several values, and a missing value is asked for. A tool's result is spoken
unchanged, because the model could alter its facts. Every other turn goes to the model.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import numpy as np

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Chat, Job, Worker
from agent.models import store
from agent.models.llm import tree_model
from agent.models.llm.tree import Tree
from agent.models.progress import OnProgress
from agent.personas import assistant
from agent.personas.intents.requests import Request, read_request
from agent.text.chat import STILL_RUNNING, Message, ToolCall
from agent.text.words import has_chinese

_DONE = {"en": "Done.", "zh": "好了。"}
_WORKING = {"en": "I am still working on that.", "zh": "还在处理，请稍等。"}
_FAILED = {"en": "Sorry, I could not do that. {}", "zh": "抱歉，这件事没能办成。{}"}
_NOTING = {"en": "So the {} is", "zh": "所以{}是"}


def load(model: str, worker: Worker, on_progress: OnProgress) -> "FormFiller":
    llm = FormFiller(LocalModel.load(model, worker, on_progress))
    # Reading the default prompt takes a second, which the first turn should not have to wait for.
    opening = assistant.PERSONA.opening("zh" if "zh" in llm.languages else "en")
    asyncio.run(llm.prepare(Chat(opening), Job()))
    return llm


def is_downloaded(model: str) -> bool:
    return store.is_fetched(model, tree_model.FILES)


class FormFiller:
    def __init__(self, model: LocalModel) -> None:
        self.model = model
        self.languages = model.languages

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        last = next(message for message in reversed(chat.messages) if message.role != "system")
        if last.role == "tool":
            answer: str | ToolCall = _outcome(last, chat.language)
        elif request := read_request(chat.messages, chat.tools):
            answer = await self._call_or_question(request, chat, job)
        else:
            async with aclosing(self.model.generate(_without_tools(chat), job)) as tokens:
                async for token in tokens:
                    yield token
            return
        for piece in [answer] if isinstance(answer, ToolCall) else re.findall(r"\s*\S+", answer):
            yield piece

    async def prepare(self, chat: Chat, job: Job) -> None:
        await self.model.prepare(_without_tools(chat), job)

    async def end_probability(self, chat: Chat, job: Job) -> float:
        return await self.model.end_probability(_without_tools(chat), job)

    def is_bit_exact(self) -> bool:
        """For `doctor`: whether this processor gives the same logits in one pass and token by token."""
        model, tokens = self.model.model, self.model.tokenizer.encode(assistant.PERSONA.prompt["en"])[:24]
        wide, narrow = model.new_cache(), model.new_cache()
        together = model.forward(wide, Tree(tokens))
        one_by_one = [model.step(narrow, [token]) for token in tokens]
        wide.release()
        narrow.release()
        return np.array_equal(together, one_by_one)

    async def _call_or_question(self, request: Request, chat: Chat, job: Job) -> str | ToolCall:
        if question := request.question(chat.language):
            return question
        arguments = {name: await self._choose(name, said, chat, job) for name, said in request.values.items()}
        return ToolCall(request.tool.name, arguments)

    async def _choose(self, name: str, said: Sequence[Any], chat: Chat, job: Job) -> Any:
        if len(said) == 1:
            return said[0]
        opening, options = _NOTING[chat.language].format(name), [f" {value}" for value in said]
        scores = await self.model.likelihoods(_without_tools(chat), opening, options, job)
        return said[scores.index(max(scores))]


def _outcome(result: Message, language: str) -> str:
    if result.failed:
        return _FAILED[language].format(result.text if language == "en" or has_chinese(result.text) else "")
    return _WORKING[language] if result.text == STILL_RUNNING else result.text or _DONE[language]


def _without_tools(chat: Chat) -> Chat:
    return replace(chat, messages=tuple(m for m in chat.messages if m.role != "tool" and not m.call))
