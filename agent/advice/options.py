"""Tries every mode, wait and budget on every turn, and picks the best option for each wait."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from agent.advice.calls import Turn
from agent.advice.trial import Pipeline, Trial, try_turn
from agent.conversation.settings import CHOICES, Settings

WORTH_SAVING_MS = 50
NEARLY_BEST = 0.9  # of the best saving at a wait


@dataclass(frozen=True)
class Option:
    """Means are for a turn. `saved_` and `extra_` are against speculation off at the same wait."""

    mode: str
    wait_ms: int
    max_drafts: int
    turns: int
    gap_ms: int | None  # the median
    gap_p90_ms: int | None
    saved_ms: int
    requests: float
    extra_requests: float
    wasted_tokens: float
    wasted_tts_characters: float
    cost_per_1000_turns: float | None
    extra_cost_per_1000_turns: float | None
    talk_overs: int  # turns in which the agent spoke before the caller had finished
    advised: bool = False


def options_at(
    settings: Settings, budgets: Sequence[int], turns: Sequence[Turn], pipeline: Pipeline, language: str
) -> list[Option]:
    """One option for each mode and budget, all with the wait of `settings`."""
    done: dict[tuple[int, Settings], Trial] = {}

    def trial(number: int, tried: Settings) -> Trial:
        # A turn has at most a draft for each stretch, so any larger budget runs the same.
        tried = replace(tried, max_drafts=min(tried.max_drafts, len(turns[number])))
        if (number, tried) not in done:
            done[number, tried] = try_turn(turns[number], tried, pipeline, language)
        return done[number, tried]

    grid = [
        replace(settings, mode=mode, max_drafts=budget)
        for mode in CHOICES["mode"]
        for budget in ([0] if mode == "off" else budgets)
    ]
    trials = [[trial(number, tried) for number in range(len(turns))] for tried in grid]
    options = [_summed_up(tried, results, trials[0]) for tried, results in zip(grid, trials, strict=True)]
    advised = _choose(options)
    return [replace(option, advised=option is advised) for option in options]


def _choose(options: list[Option]) -> Option:
    """The least wasteful option that saves nearly the most time, or off if no saving can be heard."""
    best_ms = max(option.saved_ms for option in options)
    if best_ms < WORTH_SAVING_MS:
        return options[0]
    return min(
        (option for option in options if option.saved_ms >= NEARLY_BEST * best_ms),
        key=lambda option: (option.cost_per_1000_turns or 0, option.requests, option.wasted_tts_characters),
    )


def _summed_up(settings: Settings, trials: list[Trial], off: list[Trial]) -> Option:
    gaps_ms = [trial.gap_ms for trial in trials if trial.gap_ms is not None]
    savings_ms = [
        without.gap_ms - trial.gap_ms
        for trial, without in zip(trials, off, strict=True)
        if trial.gap_ms is not None and without.gap_ms is not None
    ]
    priced = trials[0].total["used_cost"] is not None
    return Option(
        mode=settings.mode,
        wait_ms=settings.wait_ms,
        max_drafts=settings.max_drafts,
        turns=len(trials),
        gap_ms=round(np.median(gaps_ms)) if gaps_ms else None,
        gap_p90_ms=round(np.percentile(gaps_ms, 90)) if gaps_ms else None,
        saved_ms=round(fmean(savings_ms or [0])),
        requests=round(_spent(trials, "requests"), 3),
        extra_requests=round(_spent(trials, "requests") - _spent(off, "requests"), 3),
        wasted_tokens=round(fmean(trial.total["wasted_tokens"] for trial in trials), 2),
        wasted_tts_characters=round(fmean(trial.total["wasted_tts_characters"] for trial in trials), 2),
        cost_per_1000_turns=round(1000 * _spent(trials, "cost"), 6) if priced else None,
        extra_cost_per_1000_turns=(
            round(1000 * (_spent(trials, "cost") - _spent(off, "cost")), 6) if priced else None
        ),
        talk_overs=sum(trial.talked_over for trial in trials),
    )


def _spent(trials: list[Trial], name: str) -> float:
    return fmean(trial.total[f"used_{name}"] + trial.total[f"wasted_{name}"] for trial in trials)
