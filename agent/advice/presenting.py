"""The options as a table, and the recommendation in words."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

import numpy as np

from agent.advice.calls import Turn, pauses_ms
from agent.advice.delays.samples import BOUNDS, Measured
from agent.advice.intervals import Interval
from agent.advice.options import WORTH_SAVING_MS, Option
from agent.advice.recommendation import Recommendation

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


def advice(options: Sequence[Option], found: Recommendation) -> Iterator[str]:
    limit = f"at most {_percent(found.limit)} of turns talked over"
    if found.too_few:
        yield f"Too few data to rely on. Give at least {' and '.join(found.too_few)}."
    if not (best := found.best):
        nearest = min(options, key=lambda option: option.talk_over_share)
        yield f"No recommendation: no row has {limit}. Try longer --waits, or a higher --max-talk-overs."
        yield f"The fewest is {_percent(nearest.talk_over_share)}, with {_named(nearest)}."
        return
    yield f"Recommended, for {limit}: {_named(best)}."
    yield f"  Gap: median {best.gap_ms} ms{_range(best.gap_interval_ms)}, {_figures(best)}"
    if best.talk_over_interval and best.talk_over_interval[1] > found.limit:
        yield "  Its true share of talk-overs may pass the limit. To be sure, lower the limit or add turns."
    if rival := found.rival:
        sooner_ms = (rival.gap_mean_ms or 0) - (best.gap_mean_ms or 0)
        yield f"The quickest {'with' if best.mode == 'off' else 'without'} speculation: {_named(rival)}."
        yield f"  Gap: median {rival.gap_ms} ms{_range(rival.gap_interval_ms)}, {_figures(rival)}"
        yield _weighed(best, sooner_ms, found.sooner_interval_ms)
    else:
        yield f"No row {'with' if best.mode == 'off' else 'without'} speculation is within the limit."


def _weighed(best: Option, sooner_ms: int, interval: Interval | None) -> str:
    if best.mode == "off" and sooner_ms >= 0:
        return f"Within the same limit, speculation is no quicker: it adds {sooner_ms} ms{_range(interval)}."
    if best.mode == "off":
        saved = f"{-sooner_ms} ms{_range(interval and (-interval[1], -interval[0]))}"
        return (
            f"Speculation would save {saved} a turn, and under {WORTH_SAVING_MS} ms is not worth the waste."
        )
    doubt = " That may be chance." if interval and interval[0] <= 0 else ""
    return f"Speculation saves {sooner_ms} ms{_range(interval)} a turn, within the same limit.{doubt}"


def _named(option: Option) -> str:
    mode = "off" if option.mode == "off" else f"{option.mode} with a budget of {option.max_drafts}"
    return f"{mode}, and a wait of {option.wait_ms} ms by {option.turn_detection}"


def _figures(option: Option) -> str:
    cost = _money(option.cost_per_1000_turns)
    return (
        f"mean {option.gap_mean_ms} ms{_range(option.gap_mean_interval_ms)}. "
        f"Talk-overs: {_percent(option.talk_over_share)}{_range(option.talk_over_interval, _percent)}. "
        f"Requests a turn: {option.requests:.2f}.{f' Cost: {cost}.' if cost else ''}"
    )


def _range(interval: Interval | None, form: Callable[[float], str] = "{:.0f}".format) -> str:
    return f" ({form(interval[0])} to {form(interval[1])})" if interval else ""


def _percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def _money(amount: float | None) -> str | None:
    return None if amount is None else f"{amount:.3g}" if amount < 1 else f"{amount:,.2f}"
