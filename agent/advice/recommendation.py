"""Picks one option, across waits, detectors and modes, within a limit on talk-overs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent.advice.delays.samples import BOUNDS, FEWEST_SAMPLES, Measured
from agent.advice.intervals import FEWEST_RECORDINGS, Interval
from agent.advice.options import WORTH_SAVING_MS, Option

USUAL_LIMIT = 0.1
FEWEST_TURNS = 20


@dataclass(frozen=True)
class Recommendation:
    limit: float  # the largest share of turns that may be talked over
    best: Option | None  # None if no option is within the limit
    rival: Option | None  # the quickest within the limit on the other side: with speculation, or without
    sooner_interval_ms: Interval | None = None  # of the rival's mean gap less that of `best`
    too_few: tuple[str, ...] = ()  # what there is too little of


def recommend(options: Sequence[Option], limit: float = USUAL_LIMIT) -> Recommendation:
    """The cheapest option whose gap is about the shortest, so that no other beats it on every count.

    It goes by the mean gap, because a median hides the turns that get a long wait or no draft.
    """
    within = [one for one in options if one.talk_over_share <= limit and one.gap_mean_ms is not None]
    if not (quickest := _quickest(within)):
        return Recommendation(limit, None, None)
    near = [option for option in within if _gap_ms(option) < _gap_ms(quickest) + WORTH_SAVING_MS]
    best = min(near, key=lambda one: (_cost(one), _gap_ms(one), one.talk_over_share, *_waste(one)))
    rivals = (option for option in within if (option.mode == "off") != (best.mode == "off"))
    return Recommendation(limit, best, _quickest(rivals))


def too_few(recordings: int, turns: int, limit: float, measured: Measured) -> Iterator[str]:
    # If none of n turns is talked over, the true share may still be 3 in n.
    needed = max(FEWEST_TURNS, math.ceil(3 / limit) if limit else 0)
    if turns < needed:
        yield f"{needed} turns (there are {turns})"
    if recordings < FEWEST_RECORDINGS:
        yield f"{FEWEST_RECORDINGS} recordings (there are {recordings})"
    counts = [count for name in BOUNDS if (count := len(measured.values(name)))]
    if (fewest := min(counts, default=FEWEST_SAMPLES)) < FEWEST_SAMPLES:
        yield f"{FEWEST_SAMPLES} measurements of each delay (one has {fewest})"


def _quickest(options: Iterable[Option]) -> Option | None:
    return min(options, key=lambda option: (_gap_ms(option), _cost(option), *_waste(option)), default=None)


def _cost(option: Option) -> float:
    """Without prices, the requests stand for it."""
    return option.requests if option.cost_per_1000_turns is None else option.cost_per_1000_turns


def _waste(option: Option) -> tuple[float, float]:
    return option.requests, option.wasted_tts_characters


def _gap_ms(option: Option) -> int:
    return option.gap_mean_ms or 0
