"""When the language model is asked. All that tells the kinds of fusion apart is here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Since(NamedTuple):
    """What has happened since the last time."""

    frames: int
    tokens: int  # by which the shortest hypothesis has grown, counting its whole words


@dataclass(frozen=True)
class Policy:
    before_pruning: bool = False  # at every frame, about every candidate
    after_pruning: Callable[[Since], bool] | None = None  # about the survivors, when this holds
    at_the_end: bool = True


def every(frames: int) -> Policy:
    return Policy(after_pruning=lambda since: since.frames >= frames)


POLICIES = {
    "none": Policy(at_the_end=False),
    "rescore": Policy(),
    "shallow": Policy(before_pruning=True),
    "delayed": Policy(after_pruning=lambda since: since.tokens > 0),
    "interval": every(32),
}


@dataclass(frozen=True)
class Fusion:
    """A hypothesis's total is acoustic + language_weight * language + word_bonus * words."""

    policy: Policy = POLICIES["delayed"]
    language_weight: float = 0.5
    word_bonus: float = 1.5
    width: int = 10
