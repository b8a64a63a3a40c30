"""What a persona knows for certain. The local model says a fact word for word."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, eq=False)
class Fact:
    answer: Mapping[str, str]  # by language
    examples: Sequence[str]  # of how people ask for it, in any language
    courtesy: bool = False  # a greeting or the like, which a hosted model need not be told


@dataclass(frozen=True, eq=False)
class FactSheet:
    facts: Sequence[Fact] = ()
    other: Sequence[str] = ()  # examples of sentences that ask for no fact and no tool
    unknown: Mapping[str, str] = field(
        default_factory=dict
    )  # the answer to those. Without it, the model answers
    words_only: bool = False  # match sentences without the embedder: less well, but with no download


def built_in_examples(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("examples") / name).read_text(encoding="utf-8"))


def built_in_sheet(*names: str) -> FactSheet:
    files = [built_in_examples(name) for name in names]
    return FactSheet(
        [Fact(**fact) for file in files for fact in file["facts"]],
        [sentence for file in files for sentence in file["other"]],
        files[0].get("unknown", {}),
    )
