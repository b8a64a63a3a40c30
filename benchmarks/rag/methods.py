"""The ways to answer a question that `bench rag` compares, and how an answer is marked."""

import re
import time
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from agent.documents.index import Index
from agent.engines.protocols import Job, outcome
from agent.rag.answering import FULL, Rag
from agent.rag.drafts import PAPERS_SCORES, SCORES, best_supported, winner
from agent.rag.findings import Findings
from agent.rag.follow_ups import standalone
from agent.rag.prompts import Wording
from agent.rag.questions import Question
from agent.text.chat import Message
from agent.text.words import word_ends


@dataclass(frozen=True)
class Marked:
    right: float  # 1 or 0; for a random draft, the chance
    words: float
    seconds: float | None = None
    read_by_small: int = 0
    read_by_large: int = 0


# A run that verifies every draft also shows what other ways of picking would have given.
Method = Callable[[Question], Awaitable[dict[str, Marked]]]


def is_right(answer: str, references: Sequence[str]) -> bool:
    """Whether the answer contains a reference as whole words, ignoring case, punctuation and articles."""

    def plain(text: str) -> str:
        text = "".join(" " if unicodedata.category(c)[0] == "P" else c for c in text.casefold())
        return " ".join(word for word in text.split() if word not in ("a", "an", "the"))

    wanted = (re.escape(plain(reference)) for reference in references if plain(reference))
    return any(re.search(rf"(?<![a-z0-9]){reference}(?![a-z0-9])", plain(answer)) for reference in wanted)


def standard(
    name: str,
    rag: Rag,
    index: Index,
    wording: Wording,
    passages: int,
    small: bool = False,
    reranked: bool = False,
) -> Method:
    async def method(question: Question) -> dict[str, Marked]:
        traces: dict[str, dict[str, Any]] = {}
        job, started = Job(trace=traces.__setitem__), time.perf_counter()
        asked = _asked(question)
        found = await rag.retrieve(asked, index, FULL.passages, job) if passages else []
        if reranked and rag.rerankers:
            found = [
                passage for passage, _ in await outcome(rag.worker, rag.rerankers.ranked(asked, found), job)
            ]
        pieces = rag.standard(asked, found[:passages], wording, job, lookahead=True)
        answer = "".join([piece async for piece in pieces])
        seconds, read = time.perf_counter() - started, traces["usage"]["prompt_tokens"]
        return {name: Marked(*_mark(answer, question), seconds, *((read, 0) if small else (0, read)))}

    return method


def speculative(name: str, rag: Rag, index: Index, wording: Wording, verify_all: bool = False) -> Method:
    effort = replace(FULL, finalists=FULL.drafts) if verify_all else FULL

    async def method(question: Question) -> dict[str, Marked]:
        read = {"drafter": 0, "verifier": 0}

        def trace(kind: str, details: dict[str, Any]) -> None:
            if kind == "read":
                read[details["by"]] += details["tokens"]

        job, started = Job(trace=trace), time.perf_counter()
        asked = _asked(question)
        near = await rag.search(asked, index, FULL.passages, job)
        passages = [each.passage for each in near] if rag.is_worth_drafting(near) else []
        found = await rag.speculative(asked, passages, effort, wording, job, lookahead=True)
        seconds = time.perf_counter() - started
        own = Marked(*_mark(found.reply(wording), question), seconds, read["drafter"], read["verifier"])
        if verify_all:
            return {name: own} | _other_picks(found, question)
        return {name: own, f"{name}, no verifier": _picked(found, best_supported(found.drafts), question)}

    return method


def _asked(question: Question) -> str:
    return standalone([Message("user", question.text)])


def _picked(found: Findings, place: int | None, question: Question) -> Marked:
    return Marked(*_mark("" if place is None else found.reply_of(found.drafts[place]), question))


def _other_picks(found: Findings, question: Question) -> dict[str, Marked]:
    drafts = found.drafts

    def picked(place: int | None) -> Marked:
        return _picked(found, place, question)

    each = [picked(place) for place, draft in enumerate(drafts) if draft.answer] or [picked(None)]
    return {
        "the paper's three scores": picked(winner(drafts, counted=PAPERS_SCORES)),
        "scores not normalised by length": picked(winner(drafts, by_length=False)),
        **{f"{name} score alone": picked(winner(drafts, counted=[name])) for name in SCORES},
        "a random draft": Marked(fmean(one.right for one in each), fmean(one.words for one in each)),
        "the best draft": max(each, key=lambda one: one.right),
    }


def _mark(answer: str, question: Question) -> tuple[float, float]:
    return is_right(answer, question.answers), len(word_ends(answer))
