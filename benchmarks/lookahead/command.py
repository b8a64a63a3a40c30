"""`bench lookahead`: decoding speed with and without guesses, the methods taking turns on each prompt."""

from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from agent.engines.local.llm import LocalModel
from agent.lookahead.guessing import Guesser
from agent.lookahead.timing import Timed, timed_reply
from agent.models.llm.decoding import Decoding
from agent.text.json_lines import spread
from benchmarks.lookahead import prompts, rivals
from benchmarks.lookahead.rivals import Method
from specdemo.management.base import count_up_to
from specdemo.management.local_model import local_model
from specdemo.management.progress import tracked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--qa", type=Path, help="a folder with passages.jsonl and questions.jsonl, to quote from"
    )
    parser.add_argument("--limit", type=count_up_to(10**6), default=16, help="prompts for each task")
    parser.add_argument("--max-tokens", type=count_up_to(2048), default=64)
    parser.add_argument("--transformers", action="store_true", help="also time its prompt lookup")
    parser.add_argument("--gguf", type=Path, help="also time llama.cpp on this file of the same model")


def run(options: dict[str, Any]) -> list[dict[str, Any]]:
    tasks = {"open chat": prompts.open_chat(), "personas": prompts.persona_dialogues()}
    tasks |= {"quoting": prompts.quoting(options["qa"])} if options["qa"] else {}
    others = {"transformers, prompt lookup": rivals.prompt_lookup()} if options["transformers"] else {}
    others |= {"llama.cpp": rivals.llama_cpp(options["gguf"])} if options["gguf"] else {}
    llm = local_model()
    decoding = Decoding(options["max_tokens"], llm.tokenizer.stop_tokens)
    rows = []
    for task, asked in tasks.items():
        methods = list((_own_methods(llm) | others).items())
        results: dict[str, list[Timed]] = {name: [] for name, _ in methods}
        chosen = spread(asked, options["limit"])
        for number, messages in enumerate(tracked(chosen, task)):
            first = number % len(methods)
            for name, method in methods[first:] + methods[:first]:
                results[name].append(method(llm.tokenizer.prompt(messages), decoding))
        rows += [
            {"task": task, "method": name, **_summary(timed, results["plain"], exact=name not in others)}
            for name, timed in results.items()
        ]
    return rows


def _own_methods(llm: LocalModel) -> dict[str, Method]:
    """A warm trie has seen the task's earlier replies, and never this prompt's."""

    def method(guesser: Callable[[], Guesser | None]) -> Method:
        return lambda prompt, decoding: timed_reply(llm.prefixes, llm.costs, prompt, decoding, guesser())

    warm_single, warm_multi = Guesser(branches=False), Guesser()
    return {
        "plain": method(lambda: None),
        "single-branch, cold": method(partial(Guesser, branches=False)),
        "single-branch, warm": method(lambda: warm_single),
        "multi-branch, cold": method(Guesser),
        "multi-branch, warm": method(lambda: warm_multi),
    }


def _summary(timed: list[Timed], plain: list[Timed], *, exact: bool) -> dict[str, Any]:
    def tokens_in(replies: list[Timed]) -> int:
        return max(sum(reply.tokens for reply in replies), 1)

    def ms_a_token(replies: list[Timed]) -> float:
        return 1000 * sum(reply.seconds for reply in replies) / tokens_in(replies)

    same = sum(one.reply == other.reply for one, other in zip(timed, plain, strict=True))
    return {
        "tokens_a_pass": round(tokens_in(timed) / max(sum(reply.passes for reply in timed), 1), 2),
        "ms_a_token": round(ms_a_token(timed), 1),
        "speed": round(ms_a_token(plain) / ms_a_token(timed), 2) if ms_a_token(timed) else None,
        "same_output": f"{same}/{len(timed)}" if exact else None,
    }
