"""The options as a table, and the recommendation in words."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

import numpy as np

from agent.advice.calls import Turn, pauses_ms
from agent.advice.delays.samples import BOUNDS, Measured
from agent.advice.intervals import Interval
from agent.advice.options import WORTH_SAVING_MS, Option
from agent.advice.recommendation import Recommendation
from agent.advice.runs import Today

TRUSTED_ERROR = 0.1

_COLUMNS: dict[str, Callable[[Option], object]] = {
    "detector": lambda option: option.turn_detection,
    "wait": lambda option: option.wait_ms,
    "mode": lambda option: option.mode,
    "budget": lambda option: option.max_drafts or None,
    "gap p50": lambda option: option.gap_ms,
    "p90": lambda option: option.gap_p90_ms,
    "mean": lambda option: option.gap_mean_ms,
    "saved": lambda option: option.saved_ms,
    "extra requests": lambda option: f"{option.extra_requests:+.2f}",
    "cost": lambda option: _money(option.cost_per_1000_turns),
    "talk-overs": lambda option: f"{option.talk_overs} ({_percent(option.talk_over_share)})",
}


def findings(turns: Sequence[Turn], recordings: int) -> str:
    pauses = [ms for turn in turns for ms in pauses_ms(turn)]
    lengths = f" (median {median(pauses):.0f} ms, longest {max(pauses)} ms)" if pauses else ""
    return f"Recordings: {recordings}. Turns: {len(turns)}. Pauses inside turns: {len(pauses)}{lengths}."


def measurements(measured: Measured) -> Iterator[str]:
    for name in BOUNDS:
        if values := measured.values(name):
            low, middle, high = np.percentile(values, [10, 50, 90])
            yield f"Measured {name}: median {middle:.0f}, p10 {low:.0f}, p90 {high:.0f}, of {len(values)}."


def table(options: Sequence[Option], recommended: Option | None) -> Iterator[str]:
    header = [*_COLUMNS, ""]
    rows = [
        ["-" if (cell := read(option)) is None else str(cell) for read in _COLUMNS.values()]
        + ["recommended" * (option is recommended)]
        for option in options
    ]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        yield "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield "Times are in ms. Gaps leave out the turns that were talked over. Cost is for 1,000 turns."
    yield "Saved and extra are means for a turn, against off at the same wait."


def advice(options: Sequence[Option], found: Recommendation, present: Option | None = None) -> Iterator[str]:
    limit = f"at most {_percent(found.limit)} of turns talked over"
    doubts = [f"Too few data to rely on. Give at least {' and '.join(found.too_few)}."] * bool(found.too_few)
    if not (best := found.best):
        nearest = min(options, key=lambda option: option.talk_over_share)
        yield f"No recommendation: no row has {limit}. Try longer --waits, or a higher --max-talk-overs."
        yield f"The fewest is {_percent(nearest.talk_over_share)}, with {_named(nearest)}."
        yield from doubts
        return
    yield f"Recommended, for {limit}: {_named(best)}."
    if best is present:
        yield "  Those are your present settings, so change nothing."
    yield f"  Gap: median {best.gap_ms} ms{_range(best.gap_interval_ms)}, {_figures(best)}"
    if best.talk_over_interval and best.talk_over_interval[1] > found.limit:
        yield "  Its true share of talk-overs may pass the limit. To be sure, lower the limit or add turns."
    if present and present is not best and present.gap_mean_ms is not None:
        change_ms = (best.gap_mean_ms or 0) - present.gap_mean_ms
        change = f"{abs(change_ms)} ms {'longer' if change_ms > 0 else 'shorter'}"
        yield f"  Its mean gap is {change} than today's."
    yield from doubts
    if rival := found.rival:
        sooner_ms = (rival.gap_mean_ms or 0) - (best.gap_mean_ms or 0)
        yield f"The quickest {'with' if best.mode == 'off' else 'without'} speculation: {_named(rival)}."
        yield f"  Gap: median {rival.gap_ms} ms{_range(rival.gap_interval_ms)}, {_figures(rival)}"
        yield _weighed(best, sooner_ms, found.sooner_interval_ms)
    elif any(option.mode != "off" for option in options):
        yield f"No row {'with' if best.mode == 'off' else 'without'} speculation is within the limit."


def keep(observed: Today) -> Iterator[str]:
    yield "Keep your settings. As measured, they beat every fixed wait within the limit on talk-overs."
    yield f"  Gap: mean {np.mean(observed.gaps_ms):.0f} ms. Talk-overs: {_percent(observed.talk_over_share)}."


def today(observed: Today, present: Option) -> Iterator[str]:
    """The measured gap beside the simulated one, for the same settings."""
    yield f"Today: {_named(present)}."
    if observed.is_wait_measured:
        yield "  That wait is the median of those that were measured."
    if observed.detector:
        yield f"  It stands in for your turn detection ({observed.detector}), which cannot be simulated."
    if not observed.gaps_ms or present.gap_ms is None:
        yield "  No gap can be compared, since every turn was talked over or unanswered."
        return
    middle_ms, high_ms = np.percentile(observed.gaps_ms, [50, 90])
    talk_overs = _percent(observed.talk_over_share)
    yield f"  Measured gap:  median {middle_ms:.0f} ms, p90 {high_ms:.0f} ms. Talk-overs: {talk_overs}."
    yield f"  Simulated gap: median {present.gap_ms} ms, p90 {present.gap_p90_ms} ms. {_spending(present)}"
    if (error := abs(present.gap_ms / max(1, middle_ms) - 1)) <= TRUSTED_ERROR:
        yield f"  The medians differ by {_percent(error)}, so the simulation fits your agent."
    else:
        yield f"  The medians differ by {_percent(error)}, so do not rely on this advice."


def _weighed(best: Option, sooner_ms: int, interval: Interval | None) -> str:
    if best.mode == "off" and sooner_ms >= 0:
        return f"Within the same limit, speculation is no quicker: it adds {sooner_ms} ms{_range(interval)}."
    if best.mode == "off":
        saved = f"{-sooner_ms} ms{_range(interval and (-interval[1], -interval[0]))}"
        return (
            f"Speculation would save {saved} a turn, and under {WORTH_SAVING_MS} ms is not worth the waste."
        )
    if sooner_ms < 0:
        return (
            f"That is {-sooner_ms} ms quicker, but under {WORTH_SAVING_MS} ms is not worth its higher cost."
        )
    doubt = " That may be chance." if interval and interval[0] <= 0 else ""
    return f"Speculation saves {sooner_ms} ms{_range(interval)} a turn, within the same limit.{doubt}"


def _named(option: Option) -> str:
    mode = "off" if option.mode == "off" else f"{option.mode} with a budget of {option.max_drafts}"
    return f"{mode}, and a wait of {option.wait_ms} ms by {option.turn_detection}"


def _figures(option: Option) -> str:
    return f"mean {option.gap_mean_ms} ms{_range(option.gap_mean_interval_ms)}. {_spending(option)}"


def _spending(option: Option) -> str:
    cost = _money(option.cost_per_1000_turns)
    return (
        f"Talk-overs: {_percent(option.talk_over_share)}{_range(option.talk_over_interval, _percent)}. "
        f"Requests a turn: {option.requests:.2f}.{f' Cost: {cost}.' if cost else ''}"
    )


def _range(interval: Interval | None, form: Callable[[float], str] = "{:.0f}".format) -> str:
    return f" ({form(interval[0])} to {form(interval[1])})" if interval else ""


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def _money(amount: float | None) -> str | None:
    return None if amount is None else f"{amount:.3g}" if amount < 1 else f"{amount:,.2f}"
