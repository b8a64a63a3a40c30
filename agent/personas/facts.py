"""What a persona knows for certain. The local model says a fact word for word."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.personas.limits import Limit
from agent.text.chat import Message


@dataclass(frozen=True, eq=False)
class Fact:
    answer: Mapping[str, str]  # by language
    examples: Sequence[str]  # of how people ask for it, in any language
    courtesy: bool = False  # a greeting or the like, which a hosted model need not be told
    needs: Sequence[
        str
    ] = ()  # lists of phrases, with commas between. A sentence must have one from each list
    unless: str = ""  # phrases that a sentence must not have
    declines: bool = False  # it turns a request down, and so also a short follow-up such as "And tomorrow?"


@dataclass(frozen=True, eq=False)
class FactSheet:
    facts: Sequence[Fact] = ()
    other: Sequence[str] = ()  # examples of sentences that ask for no fact and no tool
    unknown: Mapping[str, str] = field(
        default_factory=dict
    )  # the answer to those. Without it, the model answers
    words_only: bool = False  # match sentences without the embedder: less well, but with no download
    # For a persona that is asked about anything: a sentence fits a tool, or a fact with no `needs`,
    # only if the examples of that tool or fact have all of its words.
    strict: bool = False
    needs: Mapping[str, Sequence[str]] = field(default_factory=dict)  # as a fact's, by the name of a tool
    general: str = ""  # phrases, with commas between, that mark a general question. No fact declines one
    # Pure functions of the messages and the language. They are tried first, and give None to pass.
    computed: Sequence[Callable[[Sequence[Message], str], str | None]] = ()
    limits: Sequence[Limit] = ()  # what it must not answer, with any model


def built_in_examples(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("examples") / name).read_text(encoding="utf-8"))


def built_in_limits(name: str) -> list[Limit]:
    file = built_in_examples(name)
    return [Limit(kinds=file["kinds"], **limit) for limit in file["limits"]]


def built_in_sheet(*names: str) -> FactSheet:
    files = [built_in_examples(name) for name in names]
    return FactSheet(
        [Fact(**fact) for file in files for fact in file["facts"]],
        [sentence for file in files for sentence in file["other"]],
        files[0].get("unknown", {}),
    )
