"""Small plots as SVG text. They use no style or script, so a page with a strict CSP can hold them inline."""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

WIDTH = 640
PLOT_HEIGHT = 280
LEFT, RIGHT = 72, WIDTH - 24
FONT_SIZE = 15
ROW = 24

# Each has a contrast of 3:1 or more with both white and the dark page.
COLOURS = ("#3b7ddd", "#c97400", "#11936f", "#d6456b", "#9468e0", "#7f8694", "#a58500")
DASHES = ("none", "9 5", "2 5", "12 4 2 4", "5 5")
MARKERS = (
    "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",  # circle
    "m-4.5-4.5h9v9h-9z",  # square
    "m0-6.5l6 11h-12z",  # triangle
    "m0-7l6 7l-6 7l-6-7z",  # diamond
    "m0 6.5l6-11h-12z",  # triangle, point down
    "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",  # cross
    "m-6-5l12 10v-10l-12 10z",  # bow tie
)
RING = "m-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0zm2.5 0a8.5 8.5 0 1 1 17 0a8.5 8.5 0 1 1-17 0z"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]
    line: bool = True
    markers: bool = True
    ranges: Sequence[Sequence[Point]] = ()  # each is the two ends of an error bar, or empty
    annotation: bool = False  # a limit or a choice: it has the text's colour, and rings for markers


@dataclass(frozen=True)
class _Axis:
    ticks: list[float]
    start: float
    end: float

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def line_plot(
    series: Sequence[Series],
    *,
    title: str,
    x_title: str,
    y_title: str,
    x_from_zero: bool = True,
    y_from_zero: bool = True,
    standalone: bool = False,
) -> str:
    """An SVG that takes the page's text colour. A `standalone` one is for a file, and is black on white."""
    points = [point for one in series for point in one.points]
    shown = [*points, *(end for one in series for ends in one.ranges for end in ends)]
    if not all(math.isfinite(point.x) and math.isfinite(point.y) for point in shown):
        raise ValueError("A plot takes only finite numbers.")
    legend, top = _legend(series)
    x = _Axis(_ticks([point.x for point in shown] + [0] * x_from_zero), LEFT, RIGHT)
    y = _Axis(_ticks([point.y for point in shown] + [0] * y_from_zero), top + PLOT_HEIGHT, top)
    height = top + PLOT_HEIGHT + 56
    ink = ' color="#171a21" font-family="sans-serif"' if standalone else ""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" role="img" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-size="{FONT_SIZE}" fill="currentColor"{ink}>',
        f"<title>{_safe(title)}</title><desc>{_safe(_in_words(series, x_title, y_title))}</desc>",
        '<rect width="100%" height="100%" fill="#fff"/>' if standalone else "",
        _text(WIDTH / 2, 20, title, extra=' font-weight="700"'),
        *legend,
        *_axes(x, y, x_title, y_title),
    ]
    for index, one in enumerate(series):
        places = [(x.place(point.x), y.place(point.y)) for point in one.points]
        parts += [_error_bar(_style(index, one)[0], ends, x, y) for ends in one.ranges if ends]
        parts.append(_marks(index, one, places, places))
    return "\n".join([*filter(None, parts), *_labels(points, x, y), "</svg>\n"])


def side_by_side(*plots: str) -> str:
    """Standalone plots from `line_plot`, as one file."""
    heights = [int(re.findall(r'height="(\d+)"', plot)[0]) for plot in plots]
    size = f'width="{WIDTH * len(plots)}" height="{max(heights)}"'
    parts = "".join(
        f'<g transform="translate({place * WIDTH} {max(heights) - height})">{plot}</g>'
        for place, (plot, height) in enumerate(zip(plots, heights, strict=True))
    )
    box = f'viewBox="0 0 {WIDTH * len(plots)} {max(heights)}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box}><rect {size} fill="#fff"/>{parts}</svg>\n'


def _ticks(values: list[float]) -> list[float]:
    """About five round numbers that span the values."""
    low, high = min(values, default=0), max(values, default=0)
    if math.isclose(low, high):
        high = low + max(abs(low), 1)
    rough = (high - low) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return [count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _axes(x: _Axis, y: _Axis, x_title: str, y_title: str) -> Iterator[str]:
    for tick in y.ticks:
        yield f'<path d="M{LEFT} {y.place(tick)}H{RIGHT}" stroke="currentColor" opacity="0.15"/>'
        yield _text(LEFT - 10, y.place(tick) + 5, _number(tick), "end")
    for tick in x.ticks:
        yield _text(x.place(tick), y.start + 23, _number(tick))
    yield f'<path d="M{LEFT} {y.end}V{y.start}H{RIGHT}" fill="none" stroke="currentColor" opacity="0.6"/>'
    yield _text((LEFT + RIGHT) / 2, y.start + 47, x_title)
    yield _text(-(y.start + y.end) / 2, 16, y_title, extra=' transform="rotate(-90)"')


def _legend(series: Sequence[Series]) -> tuple[list[str], int]:
    """The legend, wrapped into rows under the title, and the y at which the plot may start."""
    parts: list[str] = []
    left, row = float(LEFT), 44
    for index, one in enumerate(series):
        width = 44 + _width(one.name)
        if left > LEFT and left + width > WIDTH:
            left, row = LEFT, row + ROW
        parts.append(_marks(index, one, [(left, row), (left + 38, row)], [(left + 19, row)]))
        parts.append(_text(left + 44, row + 5, one.name, "start"))
        left += width + 20
    return parts, row + ROW + 8


def _style(index: int, series: Series) -> tuple[str, ...]:
    """Its colour, dashes and marker."""
    if series.annotation:
        return "currentColor", "2 4", RING
    return tuple(choices[index % len(choices)] for choices in (COLOURS, DASHES, MARKERS))


def _error_bar(colour: str, ends: Sequence[Point], x: _Axis, y: _Axis) -> str:
    (x0, y0), (x1, y1) = ((x.place(end.x), y.place(end.y)) for end in ends)
    cap = "m-5 0h10" if x0 == x1 else "m0-5v10"
    route = f"M{x0:g} {y0:g}L{x1:g} {y1:g}{cap}M{x0:g} {y0:g}{cap}"
    return f'<path class="range" d="{route}" fill="none" stroke="{colour}" stroke-width="1.5"/>'


def _marks(
    index: int, series: Series, line: list[tuple[float, float]], markers: list[tuple[float, float]]
) -> str:
    colour, dash, marker = _style(index, series)
    drawn = ""
    if series.line and len(line) > 1:
        route = " ".join(f"{x:g},{y:g}" for x, y in line)
        stroke = f'stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dash}"'
        drawn += f'<polyline points="{route}" fill="none" {stroke}/>'
    if series.markers and markers:
        drawn += f'<path d="{"".join(f"M{x:g} {y:g}{marker}" for x, y in markers)}" fill="{colour}"/>'
    return drawn


def _labels(points: list[Point], x: _Axis, y: _Axis) -> Iterator[str]:
    """Puts each label at the first free place by its point. One with no room is only in the description."""
    places = {(x.place(point.x), y.place(point.y), point.label): None for point in points}
    taken: list[Box] = [(across - 5, down - 5, across + 5, down + 5) for across, down, _ in places]
    for across, down, label in (place for place in places if place[2]):
        width = _width(label)
        tops, lefts = (down - 21, down - 8, down + 5), (across + 8, across - 8 - width)
        for top, left in itertools.product(tops, lefts):
            box = (left, top, left + width, top + FONT_SIZE)
            inside = left >= LEFT and box[2] <= WIDTH and box[3] <= y.start
            if inside and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                yield _text(left, top + 12, label, "start", ' font-size="13"')
                break


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _in_words(series: Sequence[Series], x_title: str, y_title: str) -> str:
    """The plot's numbers, for a screen reader."""
    lines = [f"({x_title}; {y_title})."]
    for one in series:
        pairs = (f"{point.label} ({_number(point.x)}; {_number(point.y)})".strip() for point in one.points)
        lines.append(f"{one.name}: {', '.join(pairs)}.")
    return " ".join(lines)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _width(text: str) -> float:
    """The text's estimated width in pixels. There is no font here to measure it with."""
    return round(sum(FONT_SIZE * (1 if unicodedata.east_asian_width(c) in "WF" else 0.55) for c in text), 1)


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}"{extra}>{_safe(text)}</text>'


def _safe(text: str) -> str:
    return escape(NOT_XML.sub("\ufffd", text))
