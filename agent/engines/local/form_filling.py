"""The local language model as an engine. It adds tool calls and facts, which the small model gets wrong.

On its own, the model invents arguments, prices and acts. So agent/personas/intents reads the call from the
user's words, or asks, or picks a fact. A tool's result is spoken unchanged. Other turns go to the model.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from contextlib import aclosing
from dataclasses import replace
from functools import cache
from itertools import takewhile

import numpy as np

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Chat, Job, Worker
from agent.models import store
from agent.models.embedder import Embedder
from agent.models.llm import tree_model
from agent.models.llm.tree import Tree
from agent.models.progress import OnProgress
from agent.personas import assistant
from agent.personas.facts import FactSheet
from agent.personas.intents.acts import ActReader, needs_embedder
from agent.personas.intents.dialogue import Decision, decide
from agent.personas.tools import Tool
from agent.tasks import in_own_thread
from agent.text.chat import STILL_RUNNING, Message, ToolCall
from agent.text.words import has_chinese, join

_DONE = {"en": "Done.", "zh": "好了。"}
_WORKING = {"en": "I am still working on that.", "zh": "还在处理，请稍等。"}
_FAILED = {"en": "Sorry, I could not do that. {}", "zh": "抱歉，这件事没能办成。{}"}


def load(model: str, worker: Worker, on_progress: OnProgress) -> "FormFiller":
    llm = FormFiller(LocalModel.load(model, worker, on_progress))
    # Reading the default prompt takes a second, which the first turn should not have to wait for.
    asyncio.run(llm.prepare(Chat.of(assistant.PERSONA, "zh" if "zh" in llm.languages else "en"), Job()))
    return llm


def is_downloaded(model: str) -> bool:
    return store.is_fetched(model, tree_model.FILES)


class FormFiller:
    def __init__(self, model: LocalModel) -> None:
        self.model = model
        self.languages = model.languages
        self.load_embedder: Callable[[], Embedder] = cache(Embedder.load)  # a pool gives its own
        self._readers: dict[tuple[tuple[Tool, ...], FactSheet | None], Future[ActReader]] = {}

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        if decision := await self._decide(chat):
            for call in decision.calls:
                yield call
            for word in re.findall(r"\s*\S+", decision.text):
                yield word
            return
        async with aclosing(self.model.generate(_without_tools(chat), job)) as tokens:
            async for token in tokens:
                yield token

    async def prepare(self, chat: Chat, job: Job) -> None:
        await self._reader(chat)
        await self.model.prepare(_without_tools(chat), job)

    async def end_probability(self, chat: Chat, job: Job) -> float:
        return await self.model.end_probability(_without_tools(chat), job)

    async def likely_ending(self, chat: Chat, least: float, job: Job) -> tuple[str, float] | None:
        return await self.model.likely_ending(_without_tools(chat), least, job)

    def is_bit_exact(self) -> bool:
        """For `doctor`: whether this processor gives the same logits in one pass and token by token."""
        model, tokens = self.model.model, self.model.tokenizer.encode(assistant.PERSONA.prompt["en"])[:24]
        wide, narrow = model.new_cache(), model.new_cache()
        together = model.forward(wide, Tree(tokens))
        one_by_one = [model.step(narrow, [token]) for token in tokens]
        wide.release()
        narrow.release()
        return np.array_equal(together, one_by_one)

    async def _decide(self, chat: Chat) -> Decision | None:
        recent = takewhile(lambda message: message.role != "user", reversed(chat.messages))
        if results := [_outcome(message, chat.language) for message in recent if message.role == "tool"]:
            return Decision(join(dict.fromkeys(reversed(results)), chat.language))
        if not (reader := await self._reader(chat)):
            return None
        return await asyncio.to_thread(decide, chat.messages, reader, chat.rows, chat.language)

    async def _reader(self, chat: Chat) -> ActReader | None:
        """A persona's examples are learnt once, in the background, or again after a failure."""

        def learn() -> ActReader:
            embed = self.load_embedder().embed if needs_embedder(*key) else None
            return ActReader(*key, embed)

        if not any(key := (chat.tools, chat.sheet)):
            return None
        learning = self._readers.get(key)
        if not learning or (learning.done() and learning.exception()):
            learning = self._readers[key] = in_own_thread(learn)
        return await asyncio.shield(asyncio.wrap_future(learning))


def _outcome(result: Message, language: str) -> str:
    if result.failed:
        return _FAILED[language].format(result.text if language == "en" or has_chinese(result.text) else "")
    return _WORKING[language] if result.text == STILL_RUNNING else result.text or _DONE[language]


def _without_tools(chat: Chat) -> Chat:
    return replace(chat, messages=tuple(m for m in chat.messages if m.role != "tool" and not m.call))
