"""The plots of a sweep, in the visitor's language."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from agent.compare.comparison import Summary
from agent.conversation.settings import CHOICES
from agent.plots import Point, Series, line_plot
from specdemo.talk.forms import CHOICE_LABELS


def sweep_plots(rows: Sequence[Summary]) -> list[str]:
    """A point is a median, and its bar goes from the shortest gap to the longest."""

    def series(mode: str, point: Callable[[Summary, int], Point], line: bool) -> Series:
        own = [row for row in rows if row.mode == mode]
        return Series(
            str(CHOICE_LABELS[mode]),
            [point(row, row.gap_ms) for row in own if row.gap_ms is not None],
            line=line,
            ranges=[[point(row, gap_ms) for gap_ms in row.gap_range_ms or ()] for row in own],
        )

    def by_mode(point: Callable[[Summary, int], Point], *, line: bool) -> list[Series]:
        return [series(mode, point, line) for mode in CHOICES["mode"]]

    return [
        line_plot(
            by_mode(lambda run, gap_ms: Point(run.total["wasted_tokens"], gap_ms, _label(run)), line=False),
            title=_("Gap against waste (labels: wait in ms; * talk-over)"),
            x_title=_("Tokens wasted"),
            y_title=_("Gap (ms)"),
        ),
        line_plot(
            by_mode(lambda run, gap_ms: Point(run.wait_ms, gap_ms), line=True),
            title=_("Gap against the wait"),
            x_title=_("Wait (ms)"),
            y_title=_("Gap (ms)"),
        ),
    ]


def _label(run: Summary) -> str:
    return f"{run.wait_ms}{'*' if run.talk_overs else ''}"
