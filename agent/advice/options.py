"""Tries settings on every turn, and sums up each as an option."""

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

import numpy as np

from agent.advice.calls import Turn
from agent.advice.delays.samples import Sample, alike, drawn
from agent.advice.intervals import Bootstrap, Interval, Values
from agent.advice.trial import Pipeline, Trial, try_turn
from agent.conversation.settings import CHOICES, Settings

WORTH_SAVING_MS = 50
ENOUGH_TRIALS, MOST_DRAWS = 150, 10  # with few turns, each is tried with several draws of delays and tools
SEARCHED_WAITS_MS = range(200, 3001, 50)


@dataclass(frozen=True)
class Option:
    """Means are for a turn. `saved_` and `extra_` are against speculation off at the same wait.

    The gaps leave out the turns that were talked over.
    """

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
    turn_detection: str
    gap_mean_ms: int | None
    gap_interval_ms: Interval | None
    gap_mean_interval_ms: Interval | None
    talk_over_share: float
    talk_over_interval: Interval | None


class Study:
    """The turns of some recordings, each with its delays. Every option is tried on the same ones."""

    def __init__(
        self,
        recordings: Sequence[Sequence[Turn]],
        pipeline: Pipeline,
        language: str,
        samples: Sequence[Sample] = (),
        seed: int = 0,
        draws: int | None = None,
        tool_shares: Mapping[str, float] = {},
    ) -> None:
        """`tool_shares` says what share of the turns calls each of `trial.TOOLS`."""
        self.turns = sum(map(len, recordings))
        varied = samples or any(tool_shares.values())
        self.draws = (draws or min(MOST_DRAWS, math.ceil(ENOUGH_TRIALS / self.turns))) if varied else 1
        numbered = [(number, turn) for number, turns in enumerate(recordings) for turn in turns] * self.draws
        # The last stretch decides the gap, so it has its own draws, which use every sample evenly.
        kinds = itertools.product((False, True), repeat=2)
        pipelines = {
            (is_later, is_last): drawn(alike(samples, is_later), pipeline, 4 * seed + number)
            for number, (is_later, is_last) in enumerate(kinds)
        }
        self._cases = [
            (turn, [next(pipelines[said is not turn[0], said is turn[-1]]) for said in turn])
            for _, turn in numbered
        ]
        self._tools = _dealt(tool_shares, len(numbered), seed)
        self._bootstrap = Bootstrap([number for number, _ in numbered], seed)
        self._language = language
        self._done: dict[tuple[int, Settings], Trial] = {}

    def options_at(
        self, settings: Settings, budgets: Sequence[int], modes: Sequence[str] = CHOICES["mode"]
    ) -> list[Option]:
        """One option for each mode and budget, all with the wait and the detector of `settings`."""
        return [
            self.option(replace(settings, mode=mode, max_drafts=budget))
            for mode in modes
            for budget in ([0] if mode == "off" else budgets)
        ]

    def shortest_wait_ms(self, settings: Settings, most_talk_overs: float) -> int | None:
        """The shortest that keeps the share of turns talked over within the limit."""

        def is_enough(wait_ms: int) -> bool:
            seen = 0
            for trial in self._trials(replace(settings, wait_ms=wait_ms)):
                seen += trial.talked_over
                if round(seen / len(self._cases), 4) > most_talk_overs:
                    return False
            return True

        place = bisect.bisect_left(SEARCHED_WAITS_MS, True, key=is_enough)
        return SEARCHED_WAITS_MS[place] if place < len(SEARCHED_WAITS_MS) else None

    def sooner_interval_ms(self, settings: Settings, option: Option, other: Option) -> Interval | None:
        """Of the difference between two options' mean gaps."""
        ours, theirs = (
            self._bootstrap.means(_gaps_ms(list(self._trials(settings_of(one, settings)))))
            for one in (option, other)
        )
        return self._bootstrap.interval(theirs - ours)

    def _trials(self, settings: Settings) -> Iterator[Trial]:
        for number, (turn, pipelines) in enumerate(self._cases):
            # A turn has at most a draft for each stretch, so any larger budget runs the same.
            tried = replace(
                settings, max_drafts=min(settings.max_drafts, len(turn)) * (settings.mode != "off")
            )
            if (number, tried) not in self._done:
                self._done[number, tried] = try_turn(
                    turn, tried, pipelines, self._language, self._tools[number]
                )
            yield self._done[number, tried]

    def option(self, settings: Settings) -> Option:
        trials, off = list(self._trials(settings)), list(self._trials(replace(settings, mode="off")))
        gaps_ms, bootstrap = _gaps_ms(trials), self._bootstrap
        known_ms = gaps_ms[~np.isnan(gaps_ms)].tolist()
        savings_ms = [
            without.gap_ms - trial.gap_ms
            for trial, without in zip(trials, off, strict=True)
            if trial.gap_ms is not None and without.gap_ms is not None
        ]
        talked_over = np.array([trial.talked_over for trial in trials], float)
        priced = trials[0].total["used_cost"] is not None
        return Option(
            mode=settings.mode,
            wait_ms=settings.wait_ms,
            max_drafts=settings.max_drafts,
            turns=self.turns,
            gap_ms=round(np.median(known_ms)) if known_ms else None,
            gap_p90_ms=round(np.percentile(known_ms, 90)) if known_ms else None,
            saved_ms=round(fmean(savings_ms or [0])),
            requests=round(_spent(trials, "requests"), 3),
            extra_requests=round(_spent(trials, "requests") - _spent(off, "requests"), 3),
            wasted_tokens=round(fmean(trial.total["wasted_tokens"] for trial in trials), 2),
            wasted_tts_characters=round(fmean(trial.total["wasted_tts_characters"] for trial in trials), 2),
            cost_per_1000_turns=round(1000 * _spent(trials, "cost"), 6) if priced else None,
            extra_cost_per_1000_turns=(
                round(1000 * (_spent(trials, "cost") - _spent(off, "cost")), 6) if priced else None
            ),
            talk_overs=round(talked_over.sum() / self.draws),
            turn_detection=settings.turn_detection,
            gap_mean_ms=round(fmean(known_ms)) if known_ms else None,
            gap_interval_ms=bootstrap.interval(bootstrap.medians(gaps_ms)),
            gap_mean_interval_ms=bootstrap.interval(bootstrap.means(gaps_ms)),
            talk_over_share=round(float(talked_over.mean()), 4),
            talk_over_interval=bootstrap.share_interval(talked_over, self.turns),
        )


def settings_of(option: Option, others: Settings) -> Settings:
    names = ("mode", "wait_ms", "max_drafts", "turn_detection")
    return replace(others, **{name: getattr(option, name) for name in names})


def _dealt(shares: Mapping[str, float], count: int, seed: int) -> list[str]:
    """A tool, or "", for each of `count` turns. The shares are kept as nearly as whole turns allow."""
    names, ends = [*shares, ""], list(itertools.accumulate(shares.values()))
    tools = [names[bisect.bisect(ends, (number + 0.5) / count)] for number in range(count)]
    return Random(seed).sample(tools, count)


def _gaps_ms(trials: list[Trial]) -> Values:
    return np.array([None if trial.talked_over else trial.gap_ms for trial in trials], float)


def _spent(trials: list[Trial], name: str) -> float:
    return fmean(trial.total[f"used_{name}"] + trial.total[f"wasted_{name}"] for trial in trials)
