import pytest

from agent.lessons.formulas import Formula

FIGURES = {"drafts": 0, "wasted_tokens": 4, "gap_ms": None}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("drafts == 0 or wasted_tokens / drafts < 5", True),
        ("wasted_tokens / drafts", None),
        ("wasted_tokens > -1", True),
        ("not gap_ms", None),
        ("gap_ms != 0", None),
    ],
)
def test_a_guard_is_honoured_and_a_missing_figure_decides_nothing(source, value):
    assert Formula(source, FIGURES).value(FIGURES) is value
