"""Plays every clip with each variant of the settings in turn, and summarises each variant."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, median
from typing import Any

import numpy as np

from agent.conversation.ledger.gap import STAGES
from agent.errors import AgentError
from agent.plots import Point, Series, line_plot
from benchmarks.caller import Call, place_call
from benchmarks.manifest import Clip
from tests.support.serving import Server

STAGGER_S = 0.3  # between callers, so that their turns overlap at different stages


@dataclass
class Variant:
    name: str
    query: Mapping[str, str] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)
    gaps_ms: list[float] = field(default_factory=list)  # of the calls that were not talked over
    stages: list[dict[str, int]] = field(default_factory=list)
    cpu_seconds: float = 0

    def add(self, call: Call) -> None:
        self.calls.append(call)
        if call.gap_s is not None and not call.talked_over:
            self.gaps_ms.append(1000 * call.gap_s)
            turns = [entry["turn"] for entry in call.entries if entry["type"] == "ledger"]
            if split := [turn["gap_parts"] for turn in turns if turn["gap_parts"]]:
                self.stages.append(stages := Counter[str]())
                for part in split[-1]:
                    stages[part["stage"]] += part["ms"]

    def summary(self) -> dict[str, Any]:
        p50, p90 = map(round, np.percentile(self.gaps_ms, [50, 90])) if self.gaps_ms else (None, None)
        spent = {
            stage.replace("_", " "): [stages.get(stage, 0) for stages in self.stages] or [0]
            for stage in STAGES
        }
        total = sum(map(sum, spent.values())) or 1
        return {
            "variant": self.name,
            "p50_ms": p50,
            "p90_ms": p90,
            "stage_ms": {stage: round(np.mean(times)) for stage, times in spent.items()},
            "stage_share": {stage: round(sum(times) / total, 2) for stage, times in spent.items()},
            **(self._counts() if self.calls else {}),
        }

    def _counts(self) -> dict[str, Any]:
        kinds = [entry["type"] for call in self.calls for entry in call.entries]
        turns = max(kinds.count("turn_confirmed") - kinds.count("turn_continued"), 1)
        ledgers = [ledger["total"] for call in self.calls if (ledger := call.last("ledger"))]
        drafts = kinds.count("draft_started")
        return {
            "calls": len(self.calls),
            "answered": sum(call.gap_s is not None for call in self.calls),
            "talked_over": sum(call.talked_over for call in self.calls),
            "stalled": sum(call.stalled for call in self.calls),
            "hit_rate": round(kinds.count("draft_kept") / drafts, 2) if drafts else None,
            "requests_a_turn": round(kinds.count("llm_requested") / turns, 2),
            "wasted_tokens": sum(ledger["wasted_tokens"] for ledger in ledgers),
            "cpu_seconds_a_call": round(self.cpu_seconds / len(self.calls), 2),
        }


async def measure(
    server: Server,
    clips: Sequence[Clip],
    variants: Sequence[Variant],
    callers: int,
    after_call: Callable[[Variant, Clip], None],
) -> None:
    first = await place_call(server.port, clips[-1], variants[0].query)  # not counted: it warms the engines
    if not first.first_sounds and (error := first.last("error")):
        raise AgentError(error["message"])
    # No clip follows itself, or its words would already be in the model's cache.
    for lap, number in itertools.product(range(len(variants)), range(len(clips))):
        variant = variants[(lap + number) % len(variants)]
        together = [clips[(number + other * len(clips) // callers) % len(clips)] for other in range(callers)]
        ends_s = [clip.speech_end_s or 0 for clip in together]
        before = server.cpu_seconds
        calls = (
            place_call(server.port, clip, variant.query, max(ends_s) - ends_s[place] + place * STAGGER_S)
            for place, clip in enumerate(together)
        )
        for call in await asyncio.gather(*calls):
            variant.add(call)
        variant.cpu_seconds += server.cpu_seconds - before
        after_call(variant, clips[number])


def plots_of(variants: Sequence[Variant]) -> dict[str, str]:
    """SVG by file name."""
    answered = [variant for variant in variants if variant.gaps_ms]
    spreads = [
        Series(v.name, [Point(share, np.percentile(v.gaps_ms, share)) for share in range(0, 101, 10)])
        for v in answered
    ]
    trades = [
        Series(v.name, [Point(100 * fmean(call.talked_over for call in v.calls), median(v.gaps_ms))])
        for v in answered
        if v.calls
    ]
    plot = partial(line_plot, standalone=True)
    return {
        "gaps.svg": plot(spreads, title="The gap", x_title="Percentile of calls", y_title="Gap, ms"),
        "talk-overs.svg": plot(
            trades, title="Gap against talk-overs", x_title="Calls talked over, %", y_title="Median gap, ms"
        ),
    }
