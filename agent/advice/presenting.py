"""The options as a table, as advice in words, and as plots."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from agent.advice.calls import Turn, pauses_ms
from agent.advice.options import WORTH_SAVING_MS, Option
from agent.plots import Point, Series, line_plot

_COLUMNS: dict[str, Callable[[Option], object]] = {
    "wait": lambda option: option.wait_ms,
    "mode": lambda option: option.mode,
    "budget": lambda option: option.max_drafts or None,
    "gap p50": lambda option: option.gap_ms,
    "gap p90": lambda option: option.gap_p90_ms,
    "saved": lambda option: option.saved_ms,
    "extra requests": lambda option: f"{option.extra_requests:+.2f}",
    "cost": lambda option: _money(option.cost_per_1000_turns),
    "talk-overs": lambda option: f"{option.talk_overs} ({option.talk_overs / option.turns:.0%})",
    "": lambda option: "advised" if option.advised else "",
}
_PLOTS: dict[str, tuple[str, str, Callable[[Option], float | None]]] = {
    "saved": ("Time saved", "Mean for a turn (ms)", lambda option: option.saved_ms),
    "requests": ("Extra LLM requests", "Mean for a turn", lambda option: option.extra_requests),
    "cost": ("Cost", "For 1,000 turns", lambda option: option.cost_per_1000_turns),
    "talk-overs": ("Talk-overs", "Share of turns (%)", lambda option: 100 * option.talk_overs / option.turns),
}


def findings(turns: Sequence[Turn], recordings: int) -> str:
    pauses = [ms for turn in turns for ms in pauses_ms(turn)]
    lengths = f" (median {median(pauses):.0f} ms, longest {max(pauses)} ms)" if pauses else ""
    return f"Recordings: {recordings}. Turns: {len(turns)}. Pauses inside turns: {len(pauses)}{lengths}."


def table(options: Sequence[Option]) -> Iterator[str]:
    rows = [
        ["-" if (cell := read(option)) is None else str(cell) for read in _COLUMNS.values()]
        for option in options
    ]
    widths = [max(map(len, column)) for column in zip(_COLUMNS, *rows, strict=True)]
    for row in (list(_COLUMNS), *rows):
        yield "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
    yield "Times are in ms. Saved and extra are means for a turn, against off. Cost is for 1,000 turns."


def advice(options: Sequence[Option]) -> Iterator[str]:
    off = {option.wait_ms: option for option in options if option.mode == "off"}
    for option in (option for option in options if option.advised):
        opening = f"At a wait of {option.wait_ms} ms,"
        if option.mode == "off":
            yield f"{opening} leave it off: it saves under {WORTH_SAVING_MS} ms a turn."
            continue
        extra, usual = option.extra_cost_per_1000_turns, off[option.wait_ms]
        cost = (
            f", {extra / usual.cost_per_1000_turns:+.0%} cost" if extra and usual.cost_per_1000_turns else ""
        )
        yield (
            f"{opening} use {option.mode} with a budget of {option.max_drafts}: {option.saved_ms} ms sooner, "
            f"{option.extra_requests:+.2f} requests a turn{cost}; "
            f"{option.talk_overs} turns talked over against {usual.talk_overs}."
        )


def plots(options: Sequence[Option]) -> dict[str, str]:
    """SVG files by name. Cost is left out if no price was given."""
    drawn = {}
    for name, (title, y_title, read) in _PLOTS.items():
        lines: dict[tuple[str, int], list[Point]] = {}
        for option in options:
            if (value := read(option)) is not None:
                lines.setdefault((option.mode, option.max_drafts), []).append(Point(option.wait_ms, value))
        if lines:
            series = list(_series(lines))
            drawn[f"{name}.svg"] = line_plot(
                series, title=f"{title} (simulated)", x_title="Wait (ms)", y_title=y_title, standalone=True
            )
    return drawn


def _series(lines: dict[tuple[str, int], list[Point]]) -> Iterator[Series]:
    """Budgets that make no difference share a line, which would otherwise hide the others."""
    budgets: dict[tuple[str, tuple[Point, ...]], list[str]] = {}
    for (mode, budget), points in lines.items():
        budgets.setdefault((mode, tuple(points)), []).append(str(budget))
    for (mode, shared), names in budgets.items():
        yield Series(mode if mode == "off" else f"{mode}, budget {' or '.join(names)}", shared)


def _money(amount: float | None) -> str | None:
    return None if amount is None else f"{amount:.3g}" if amount < 1 else f"{amount:,.2f}"
