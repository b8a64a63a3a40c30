"""The options as plots."""

from collections.abc import Callable, Iterator, Sequence

from agent.advice.options import Option
from agent.advice.recommendation import Recommendation
from agent.plots import Point, Series, line_plot, side_by_side

_BY_WAIT: dict[str, tuple[str, str, Callable[[Option], float | None]]] = {
    "saved": ("Time saved", "Mean for a turn (ms)", lambda option: option.saved_ms),
    "requests": ("Extra LLM requests", "Mean for a turn", lambda option: option.extra_requests),
    "cost": ("Cost", "For 1,000 turns", lambda option: option.cost_per_1000_turns),
    "talk-overs": ("Talk-overs", "Share of turns (%)", lambda option: 100 * option.talk_over_share),
}


def plots(options: Sequence[Option], recommendation: Recommendation) -> dict[str, str]:
    """SVG files by name. Those by wait are for the recommended detector. Cost needs a price."""
    drawn = {"advice.svg": _trade_offs(options, recommendation)}
    detector = (recommendation.best or options[0]).turn_detection
    for name, (title, y_title, read) in _BY_WAIT.items():
        lines: dict[tuple[str, int], list[Point]] = {}
        for option in options:
            if option.turn_detection == detector and (value := read(option)) is not None:
                lines.setdefault((option.mode, option.max_drafts), []).append(Point(option.wait_ms, value))
        if lines:
            drawn[f"{name}.svg"] = line_plot(
                list(_by_budget(lines)),
                title=f"{title}, with {detector} (simulated)",
                x_title="Wait (ms)",
                y_title=y_title,
                standalone=True,
            )
    return drawn


def _trade_offs(options: Sequence[Option], recommendation: Recommendation) -> str:
    """The gap against talk-overs and against cost, with a line over the waits for each detector and mode."""
    best, lines = recommendation.best, _lines(options, recommendation.best)
    priced = options[0].cost_per_1000_turns is not None

    def cost(option: Option) -> float:
        return (option.cost_per_1000_turns or 0) if priced else option.requests

    def series(x: Callable[[Option], float], x_interval: Sequence[float] = ()) -> Iterator[Series]:
        for name, line in lines.items():
            labelled = len(lines) <= 3  # more labels would hide the lines
            yield Series(
                name, [Point(x(one), one.gap_mean_ms or 0, str(one.wait_ms) * labelled) for one in line]
            )
        if best and best.gap_mean_ms is not None:
            ranges = [[Point(end, best.gap_mean_ms) for end in x_interval]]
            ranges.append([Point(x(best), end) for end in best.gap_mean_interval_ms or ()])
            point = Point(x(best), best.gap_mean_ms, str(best.wait_ms))
            yield Series("recommended", [point], line=False, ranges=ranges, annotation=True)

    gaps_ms = sorted(option.gap_mean_ms or 0 for line in lines.values() for option in line)
    limit = [Point(100 * recommendation.limit, ms) for ms in gaps_ms[:1] + gaps_ms[-1:]]
    interval = [100 * end for end in (best and best.talk_over_interval) or ()]
    return side_by_side(
        line_plot(
            [
                *series(lambda option: 100 * option.talk_over_share, interval),
                Series("limit", limit, markers=False, annotation=True),
            ],
            title="Gap against talk-overs (simulated; labels: wait in ms)",
            x_title="Turns talked over (%)",
            y_title="Mean gap (ms)",
            y_from_zero=False,
            standalone=True,
        ),
        line_plot(
            list(series(cost)),
            title="Gap against cost (simulated; labels: wait in ms)",
            x_title="Cost of 1,000 turns" if priced else "LLM requests a turn",
            y_title="Mean gap (ms)",
            x_from_zero=False,
            y_from_zero=False,
            standalone=True,
        ),
    )


def _lines(options: Sequence[Option], best: Option | None) -> dict[str, list[Option]]:
    """Only one budget is drawn, and with several detectors only one mode of speculation."""
    drafting = best if best and best.mode != "off" else options[-1]
    several = len({option.turn_detection for option in options}) > 1
    lines: dict[str, list[Option]] = {}
    for option in options:
        is_shown = option.max_drafts == drafting.max_drafts and (not several or option.mode == drafting.mode)
        if option.gap_mean_ms is not None and (option.mode == "off" or is_shown):
            name = f"{option.turn_detection}, {option.mode}" if several else option.mode
            lines.setdefault(name, []).append(option)
    return lines


def _by_budget(lines: dict[tuple[str, int], list[Point]]) -> Iterator[Series]:
    """Budgets that make no difference share a line, which would otherwise hide the others."""
    budgets: dict[tuple[str, tuple[Point, ...]], list[str]] = {}
    for (mode, budget), points in lines.items():
        budgets.setdefault((mode, tuple(points)), []).append(str(budget))
    for (mode, shared), names in budgets.items():
        yield Series(mode if mode == "off" else f"{mode}, budget {' or '.join(names)}", shared)
