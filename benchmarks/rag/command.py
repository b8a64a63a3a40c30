"""`bench rag`: accuracy and latency of Speculative and standard RAG, taking turns on each question."""

import asyncio
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from agent.documents.index import Index
from agent.engines.selection import Selection
from agent.models import defaults
from agent.rag.answering import FULL
from agent.rag.drafting import LocalDrafter
from agent.rag.prompts import WORDINGS
from agent.rag.questions import Question, read_passages, read_questions
from agent.text.json_lines import spread
from agent.text.words import is_mostly_chinese
from benchmarks.intervals import with_interval
from benchmarks.rag.methods import Marked, Method, speculative, standard
from specdemo.management.base import count_up_to
from specdemo.management.indexing import indexed
from specdemo.management.progress import tracked
from specdemo.serving.engines import engine_pool

BASELINE = "standard, 10 passages"
RIVALS = ("reranked", "top-2", "all-verified", "no-retrieval", "small", "untuned")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("qa", type=Path, help="a folder with passages.jsonl and questions.jsonl")
    parser.add_argument("--limit", type=count_up_to(10**6), help="use this many questions, evenly spread")
    parser.add_argument("--rivals", nargs="*", choices=RIVALS, default=RIVALS, help="beside standard RAG")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    questions = spread(read_questions(options["qa"]), options["limit"])
    index = indexed(read_passages(options["qa"] / "passages.jsonl"))
    language = "zh" if is_mostly_chinese(" ".join(question.text for question in questions)) else "en"
    with asyncio.Runner() as loop:
        results = loop.run(_measure(_methods(loop, index, language, options["rivals"]), questions))
    return [{"method": name, **_summary(marked, results.get(BASELINE))} for name, marked in results.items()]


def _methods(loop: asyncio.Runner, index: Index, language: str, rivals: list[str]) -> list[Method]:
    rag, given = loop.run(engine_pool.rag(Selection(language))), (index, WORDINGS[language])
    if not rag.speaks(language):  # then there is no verifier, and no model for standard RAG
        return [speculative("speculative", rag, *given)]
    methods = [standard(BASELINE, rag, *given, FULL.passages), speculative("speculative", rag, *given)]
    optional = {
        "reranked": standard("standard, top 2 reranked", rag, *given, 2, reranked=True),
        "top-2": standard("standard, top 2", rag, *given, 2),
        "all-verified": speculative("all drafts verified", rag, *given, verify_all=True),
        "no-retrieval": standard("no retrieval", rag, *given, 0),
    }
    methods += [method for rival, method in optional.items() if rival in rivals]
    if {"small", "untuned"} & set(rivals):
        untuned = LocalDrafter.load(defaults.DRAFTER, engine_pool.scheduler, engine_pool.on_progress)
        small = replace(rag, drafter=untuned, reader=untuned.llm)
        for name, passages in {"10 passages": FULL.passages, "top 2": 2}.items() if "small" in rivals else ():
            methods.append(standard(f"standard, small model, {name}", small, *given, passages, small=True))
        methods += [speculative("speculative, untuned", small, *given)] if "untuned" in rivals else []
    return methods


async def _measure(methods: list[Method], questions: list[Question]) -> dict[str, list[Marked]]:
    for method in methods:  # not counted: this puts each method's instructions in the cache
        await method(questions[-1])
    results = defaultdict(list)
    for number, question in enumerate(tracked(questions, "Asking")):
        first = number % len(methods)
        for method in methods[first:] + methods[:first]:
            for name, marked in (await method(question)).items():
                results[name].append(marked)
    return results


def _summary(marked: list[Marked], baseline: list[Marked] | None) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "questions": len(marked),
        "right_percent": round(100 * fmean(one.right for one in marked), 1),
    }
    if baseline:
        gains = [100 * (one.right - other.right) for one, other in zip(marked, baseline, strict=True)]
        summary["points_over_standard"] = with_interval(gains, [1] * len(gains), "+.1f")
    summary["words"] = round(fmean(one.words for one in marked), 1)
    if not (seconds := [one.seconds for one in marked if one.seconds is not None]):
        return summary
    summary["seconds"] = round(fmean(seconds), 2)
    if baseline:
        summary["latency_ratio"] = with_interval(seconds, [one.seconds or 0 for one in baseline], ".2f")
    return summary | {
        "small_model_reads": round(fmean(one.read_by_small for one in marked)),
        "large_model_reads": round(fmean(one.read_by_large for one in marked)),
    }
