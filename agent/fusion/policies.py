"""When the language model is called. This is the only difference between the kinds of fusion."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Since(NamedTuple):
    """What has happened since the language model was last called."""

    frames: int
    tokens: int  # by which the shortest hypothesis has grown, counting its whole words


@dataclass(frozen=True)
class Policy:
    before_pruning: bool = False  # score every candidate, at every frame
    after_pruning: Callable[[Since], bool] | None = None  # score the pruned beam, when this is true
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
