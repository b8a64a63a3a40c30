"""The plots of a sweep, in the visitor's language."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from agent.compare.comparison import Outcome
from agent.conversation.settings import CHOICES
from agent.plots import Point, Series, line_plot
from specdemo.talk.forms import CHOICE_LABELS


def sweep_plots(outcomes: Sequence[Outcome]) -> list[str]:
    def by_mode(point: Callable[[Outcome, int], Point], *, line: bool) -> list[Series]:
        return [
            Series(
                str(CHOICE_LABELS[mode]),
                [point(run, run.gap_ms) for run in outcomes if run.mode == mode and run.gap_ms is not None],
                line=line,
            )
            for mode in CHOICES["mode"]
        ]

    return [
        line_plot(
            by_mode(lambda run, gap_ms: Point(run.total["wasted_tokens"], gap_ms, _label(run)), line=False),
            title=_("Gap against waste (labels: wait in ms; * agent interrupted)"),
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


def _label(run: Outcome) -> str:
    return f"{run.wait_ms}{'*' if run.talk_overs else ''}"
