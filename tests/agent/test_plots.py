import math
from xml.etree import ElementTree

import pytest

from agent.plots import LEFT, RIGHT, Point, Series, line_plot

SVG = "{http://www.w3.org/2000/svg}"


def draw(*series, **options):
    titles = {"title": "Gap", "x_title": "Wait (ms)", "y_title": "Gap (ms)"}
    return ElementTree.fromstring(line_plot(series, **titles | options))


def texts(plot):
    return [text.text for text in plot.iter(f"{SVG}text")]


def test_points_are_placed_in_proportion():
    plot = draw(Series("off", [Point(0, 0), Point(250, 500), Point(1000, 1000)]))
    _key, line = plot.iter(f"{SVG}polyline")
    (x0, y0), (x1, y1), (x2, y2) = (map(float, pair.split(",")) for pair in line.get("points").split())
    assert (x0, x2) == (LEFT, RIGHT)
    assert (x1 - x0) / (x2 - x0) == pytest.approx(0.25)
    assert y0 > y1 == (y0 + y2) / 2


def test_an_error_bar_is_drawn_to_scale_and_widens_the_axis():
    plot = draw(Series("off", [Point(0, 0), Point(500, 1)], ranges=[[Point(250, 1), Point(1000, 1)], []]))
    (bar,) = (path.get("d") for path in plot.iter(f"{SVG}path") if path.get("class") == "range")
    assert bar.startswith(f"M{LEFT + (RIGHT - LEFT) // 4} ") and f"L{RIGHT} " in bar


def test_series_differ_in_more_than_colour():
    plot = draw(*(Series(name, [Point(0, 0), Point(1, 1)]) for name in "abc"))
    assert len({line.get("stroke-dasharray") for line in plot.iter(f"{SVG}polyline")}) == 3
    markers = [path.get("d") for path in plot.iter(f"{SVG}path") if path.get("fill", "").startswith("#")]
    assert len({marker.rpartition("m")[2] for marker in markers}) == 3


def test_text_stays_text():
    name = '<script>"&\x00'
    plot = draw(Series(name, [Point(1, 1, name)]), title=name, x_title=name, y_title=name)
    assert texts(plot).count('<script>"&\ufffd') == 5
    assert not [part for part in plot.iter() if "script" in part.tag or "style" in part.attrib]


def test_a_label_with_no_room_is_still_described():
    plot = draw(Series("off", [Point(5, 5, f"label {n}") for n in range(9)] + [Point(10, 10)]))
    assert sum(text.startswith("label") for text in texts(plot)) in range(2, 7)
    assert "label 8 (5; 5)" in plot.find(f"{SVG}desc").text


@pytest.mark.parametrize("points", [[], [Point(0, 0)], [Point(7, -3)], [Point(0.001, 2e6)]])
def test_any_range_gets_axes(points):
    assert len(texts(draw(Series("off", points), x_from_zero=False))) >= 8


def test_only_a_file_brings_its_own_background():
    assert draw().find(f"{SVG}rect") is None
    assert draw(standalone=True).find(f"{SVG}rect").get("fill") == "#fff"


def test_a_number_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="finite"):
        draw(Series("off", [Point(1, math.nan)]))
