"""A language model in a persona's role.

A model that calls tools is told the persona's facts. A small one would invent arguments, prices and acts, so
the dialogue answers for it where it can. Either way, what the model says is checked for false claims.
"""

import asyncio
import re
from collections.abc import AsyncGenerator
from concurrent.futures import Future
from contextlib import aclosing
from dataclasses import replace
from itertools import takewhile
from typing import Any

from agent.engines.protocols import Chat, Job, LanguageModel, end_probability, prepare
from agent.personas.desk import Desk, MemoryRecords, Record
from agent.personas.dialogue.acts import ActReader, needs_embedder
from agent.personas.dialogue.claims import checked
from agent.personas.dialogue.deciding import Decision, decide
from agent.personas.dialogue.doubt import with_doubt, without_doubt
from agent.personas.persona import Persona
from agent.tasks import in_own_thread
from agent.text.chat import STILL_RUNNING, Message, ToolCall
from agent.text.words import LANGUAGES, has_chinese, is_mostly_chinese, join

_DONE = {"en": "Done.", "zh": "好了。"}
_WORKING = {"en": "I am still working on that.", "zh": "还在处理，请稍等。"}
_FAILED = {"en": "Sorry, I could not do that. {}", "zh": "抱歉，这件事没能办成。{}"}
_FACTS = {"en": "You know these facts:", "zh": "你知道这些事实："}
_NO_MORE = {
    "en": "If neither these nor a tool gives the answer, say that you do not know.",
    "zh": "这些事实和工具都回答不了的问题，就说你不清楚。",
}
_NO_CHINESE = "I cannot answer Chinese in this conversation. Please change the spoken language first."
_readers: dict[object, Future[ActReader]] = {}  # learning a persona's examples takes seconds
_MOST_READERS = 100  # visitors may paste any number of personas


class PersonaModel:
    def __init__(self, llm: LanguageModel, persona: Persona, desk: Desk | None = None) -> None:
        self._llm: Any = llm
        self._persona = persona
        self._desk = desk or Desk(MemoryRecords(), "en")
        self._calls_tools = getattr(llm, "calls_tools", True)
        self._admits_doubt = persona.admits_doubt and getattr(llm, "generate_scored", None)

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        rows = await self._rows()
        decision = await self._decide(chat, rows)
        if decision := decision or (None if self._can_read(chat) else Decision(_NO_CHINESE)):
            for call in decision.calls:
                yield call
            for word in re.findall(r"\s*\S+", decision.text):
                yield word
            return
        written = self._write(self._for_model(chat), job)
        async with aclosing(checked(written, chat, self._persona, rows)) as pieces:
            async for piece in pieces:
                yield piece

    async def prepare(self, chat: Chat, job: Job) -> None:
        await self.learn_examples()
        await prepare(self._llm, self._for_model(chat), job)

    async def end_probability(self, chat: Chat, job: Job) -> float | None:
        return await end_probability(self._llm, self._for_model(chat), job) if self._can_read(chat) else None

    async def likely_ending(self, chat: Chat, least: float, job: Job) -> tuple[str, float] | None:
        if not hasattr(self._llm, "likely_ending") or not self._can_read(chat):
            return None
        ending: tuple[str, float] | None = await self._llm.likely_ending(self._for_model(chat), least, job)
        return ending

    async def learn_examples(self) -> ActReader | None:
        """Once for each persona, or again after a failure. Await it early: it may download the embedder."""

        def learn() -> ActReader:
            return ActReader(*key, self._llm.load_embedder().embed if needs_embedder(*key) else None)

        if self._calls_tools or not any(key := (self._persona.tools, self._persona.sheet)):
            return None
        learning = _readers.pop(key, None)
        if not learning or (learning.done() and learning.exception()):
            learning = in_own_thread(learn)
        _readers[key] = learning  # the one that has gone unused longest comes first
        if len(_readers) > _MOST_READERS:
            del _readers[next(iter(_readers))]
        return await asyncio.shield(asyncio.wrap_future(learning))

    def _can_read(self, chat: Chat) -> bool:
        """False for Chinese typed into an English conversation whose model knows only English."""
        if chat.language == "zh" or "zh" in getattr(self._llm, "languages", LANGUAGES):
            return True
        return not is_mostly_chinese(next((m.text for m in reversed(chat.messages) if m.role == "user"), ""))

    async def _rows(self) -> tuple[Record, ...]:
        kinds = {tool.cues.about.kind for tool in self._persona.tools if tool.cues.about}
        return await asyncio.wrap_future(in_own_thread(lambda: self._desk.recent(kinds))) if kinds else ()

    async def _decide(self, chat: Chat, rows: tuple[Record, ...]) -> Decision | None:
        if self._calls_tools:
            return None
        recent = takewhile(lambda message: message.role != "user", reversed(chat.messages))
        if results := [_outcome(message, chat.language) for message in recent if message.role == "tool"]:
            return Decision(join(dict.fromkeys(reversed(results)), chat.language))
        if not (reader := await self.learn_examples()):
            return None
        return await asyncio.to_thread(
            decide, chat.messages, reader, rows, chat.language, tuple(self._desk.writes)
        )

    def _write(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        if self._admits_doubt:
            return with_doubt(self._llm.generate_scored(chat, job), chat, job)
        written: AsyncGenerator[str | ToolCall] = self._llm.generate(chat, job)
        return written

    def _for_model(self, chat: Chat) -> Chat:
        if self._admits_doubt:
            chat = replace(chat, messages=tuple(map(without_doubt, chat.messages)))
        if not self._calls_tools:
            return replace(chat, messages=tuple(m for m in chat.messages if m.role != "tool" and not m.call))
        if not (sheet := self._persona.sheet):
            return chat
        facts = [Persona.in_language(fact.answer, chat.language) for fact in sheet.facts if not fact.courtesy]
        prompt, *rest = chat.messages
        lines = [prompt.text, _FACTS[chat.language], *facts] if facts else [prompt.text]
        if sheet.unknown:  # without it, other questions are left to the model
            lines.append(_NO_MORE[chat.language])
        return replace(chat, messages=(replace(prompt, text="\n".join(lines)), *rest))


def _outcome(result: Message, language: str) -> str:
    if result.failed:
        return _FAILED[language].format(result.text if language == "en" or has_chinese(result.text) else "")
    return _WORKING[language] if result.text == STILL_RUNNING else result.text or _DONE[language]
