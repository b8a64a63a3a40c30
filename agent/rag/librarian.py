"""RAG in the place of a language model, so that it runs inside a hidden draft and is cancelled with it."""

import asyncio
import re
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from agent.documents.index import Index
from agent.engines.protocols import Chat, Job, end_probability, prepare
from agent.rag.answering import LIVE, Effort, Rag
from agent.rag.drafting import LocalDrafter
from agent.rag.findings import Findings
from agent.rag.follow_ups import standalone
from agent.rag.prompts import WORDINGS
from agent.rag.small_talk import small_talk
from agent.rag.verifying import LocalVerifier
from agent.text.chat import Message


class Librarian:
    """The history is read only to fill in what a follow-up refers to."""

    def __init__(self, rag: Rag, index: Index, effort: Effort = LIVE) -> None:
        self.index = index  # replaced when the documents change
        self._rag, self._effort = rag, effort

    async def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str]:
        if reply := small_talk(chat.messages, self.index.passages, chat.language):
            yield reply
            return
        question = standalone(chat.messages)
        rag, wording = self._rag, WORDINGS[chat.language]
        near = await rag.search(question, self.index, self._effort.passages, job)
        passages, relevant = [each.passage for each in near], any(each.is_relevant for each in near)
        if chat.rag == "standard" and relevant:
            found = Findings("standard", passages, asked=question)
            found.trace(job)
            async with aclosing(rag.standard(question, passages, wording, job, chat.lookahead)) as pieces:
                async for piece in pieces:
                    found.answer += piece
                    yield piece
            found.cited = found.source_of(found.answer, range(len(passages)))
            found.trace(job)
            return
        _count_reading_as_usage(job)
        if chat.rag != "standard" and rag.is_worth_drafting(near):
            found = await rag.speculative(question, passages, self._effort, wording, job, chat.lookahead)
        else:
            found = Findings(chat.rag, passages[:1], asked=question)
            found.pick()
        replace(found, method=chat.rag).trace(job)
        await asyncio.sleep(0)  # so that the log has the winner before its words
        for word in re.findall(r"\s*\S+", found.reply(wording)):
            yield word

    async def prepare(self, chat: Chat, job: Job) -> None:
        """Reads the fixed start of the prompt in advance. Only standard RAG has a long one."""
        if chat.rag == "standard":
            opening = WORDINGS[chat.language].reader_opening(with_passages=True)
            await prepare(self._rag.reader, Chat((*opening, Message("user", ""))), job)

    async def forget_questions(self, language: str, job: Job) -> None:
        """Removes all questions and passages from the local models' caches, and keeps their fixed prompts."""
        wording = WORDINGS[language]
        prompts = [
            wording.for_verifier(""),
            *(wording.for_drafter("", [], tuned=tuned) for tuned in (True, False)),
        ]
        openings = [wording.reader_opening(with_passages=True), *(prompt[:-1] for prompt in prompts)]
        for part in (self._rag.drafter, self._rag.verifier):
            if isinstance(part, LocalDrafter | LocalVerifier):
                for opening in openings:
                    await part.llm.forget_after(opening, job)

    async def end_probability(self, chat: Chat, job: Job) -> float | None:
        system = Message("system", WORDINGS[chat.language].knowing)  # also caches the verifier's prompt
        return await end_probability(self._rag.reader, Chat((system, chat.messages[-1])), job)


def _count_reading_as_usage(job: Job) -> None:
    """Reports the tokens that the drafter and verifier read as usage, so that the ledger can count waste."""
    read: Counter[str] = Counter()
    trace = job.trace

    def counting(kind: str, details: dict[str, Any]) -> None:
        trace(kind, details)
        if kind == "read":
            read[details["by"]] += details["tokens"]
            trace("usage", {"prompt_tokens": read.total(), "estimated": True})

    job.trace = counting
