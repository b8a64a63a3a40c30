from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    """How far one model is from being usable. `done` and `total` are bytes while downloading."""

    model: str
    stage: Literal["downloading", "converting", "loading", "ready"]
    done: int = 0
    total: int = 0


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    pass
