"""Line charts, in CSS pixels from the top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from report.render import palette
from report.render.charts.axis import Axis, date_axis, linear_axis, log_axis
from report.render.charts.labels import LINE_HEIGHT, Box, Point, inside, spread
from report.render.fonts import Fonts
from report.render.names import shortened

TEXT_SIZE = 9
MOST_NAMED = 7
LONGEST_LABEL = 92


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[Any]
    y: Sequence[float | None]
    band: Sequence[tuple[float | None, float | None]] | None = None
    dashed: bool = False
    colour: str | None = None


@dataclass(frozen=True)
class Stroke:
    points: list[Point]
    band: list[Point]
    colour: str
    dashed: bool
    faint: bool


@dataclass(frozen=True)
class Label:
    left: float
    top: float
    text: str
    colour: str
    leader: list[Point] = field(default_factory=list)


@dataclass(frozen=True)
class Plot:
    width: int
    height: int
    area: Box
    x_title: str
    y_title: str
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    strokes: list[Stroke]
    labels: list[Label]
    chosen: float | None


def plot(
    fonts: Fonts,
    lang: str,
    series: Sequence[Series],
    x_title: str = "",
    y_title: str = "",
    *,
    colour: str = palette.VERDICTS["confirmed"],
    width: int = 324,
    height: int = 140,
    log_x: bool = False,
    dates: bool = False,
    percent: str = "",
    chosen: tuple[float, str] | None = None,
    y_range: Sequence[float] = (),
) -> Plot:
    """`percent` names the axes that hold shares, as in "xy". `chosen` is an x and its label."""
    xs = [[_ordinal(x) for x in line.x] if dates else line.x for line in series]
    across = [x for line in xs for x in line] + ([chosen[0]] if chosen else [])
    if dates:
        x_axis = date_axis(across, lang)
    else:
        x_axis = log_axis(across, lang) if log_x else linear_axis(across, lang, "x" in percent)
    heights = [y for line in series for y in (*line.y, *sum(line.band or (), ())) if y is not None]
    y_axis = linear_axis([*heights, *y_range], lang, "y" in percent, pad=0.04)
    gutter = 5 + max(fonts.width(tick, TEXT_SIZE) for tick in y_axis.ticks.values())
    area = Box(gutter, 13 if chosen else 5, width - 10, height - 15)

    colours = _colours(series, colour)
    named = [index for index, line in enumerate(series) if line.label][:MOST_NAMED]
    named = [index for index in named if any(y is not None for y in series[index].y)]
    short = shortened(
        (series[index].label for index in named),
        lambda label: fonts.width(label, TEXT_SIZE) <= LONGEST_LABEL * (1 + (len(series) < 4) / 3),
    )
    texts = [short[series[index].label] for index in named]
    widths = [fonts.width(text, TEXT_SIZE) for text in texts]

    def drawn(area: Box) -> list[Stroke]:
        return [
            Stroke(
                _points(x, line.y, x_axis, y_axis, area),
                _points(x, [low for low, _ in line.band or ()], x_axis, y_axis, area)
                + _points(x, [high for _, high in line.band or ()], x_axis, y_axis, area)[::-1],
                colours[index],
                line.dashed,
                faint=index >= MOST_NAMED,
            )
            for index, (line, x) in enumerate(zip(series, xs, strict=True))
        ]

    def marked(area: Box) -> list[Box]:
        x = [_across(chosen[0], x_axis, area)] if chosen else []
        return [Box(at - 2, area.top, at + 2, area.bottom) for at in x]

    strokes = drawn(area)
    paths = [strokes[index].points for index in named]
    tick_edge = area.left - 5
    if len(series) < 4 and (boxes := inside(paths, widths, area, marked(area))) is not None:
        labels = [
            Label(box.left, box.top + 1, text, colours[index])
            for box, text, index in zip(boxes, texts, named, strict=True)
        ]
    elif named:
        area = Box(area.left, area.top, width - max(widths) - 12, area.bottom)
        strokes = drawn(area)
        ends = [max(strokes[index].points) for index in named]
        rows = spread([y for _, y in ends], area.top, area.bottom - 3)
        labels = [
            Label(area.right + 11, row - LINE_HEIGHT / 2, text, colours[index], leader)
            for row, end, text, index in zip(rows, ends, texts, named, strict=True)
            for leader in [[(area.right + 2, end[1]), (area.right + 9, row)]]
        ]
    else:
        labels = []
    at = _across(chosen[0], x_axis, area) if chosen else None
    if chosen and at is not None:
        span = fonts.width(chosen[1], TEXT_SIZE)
        left = min(max(at - span / 2, tick_edge), width - span)
        labels.append(Label(left, 0, chosen[1], palette.INK))
    x_ticks = {_across(x, x_axis, area): text for x, text in x_axis.ticks.items()}
    y_ticks = {_down(y, y_axis, area): text for y, text in y_axis.ticks.items()}
    x_ticks = _thinned(x_ticks, fonts, width)
    return Plot(width, height, area, x_title, y_title, x_ticks, y_ticks, strokes[::-1], labels, at)


def spark(values: Sequence[float | None], width: int, height: int) -> list[Point]:
    known = [value for value in values if value is not None]
    x_axis = Axis(0, max(1, len(values) - 1), {})
    area = Box(2, 2, width - 2, height - 2)
    return _points(range(len(values)), values, x_axis, linear_axis(known, "en"), area)


def _colours(series: Sequence[Series], colour: str) -> list[str]:
    cycle = (colour, palette.INK, "#7b8591") if len(series) > 2 else (colour, palette.SOFT)
    return [
        line.colour or (palette.GREY if index >= MOST_NAMED else cycle[index % len(cycle)])
        for index, line in enumerate(series)
    ]


def _thinned(ticks: dict[float, str], fonts: Fonts, width: int) -> dict[float, str]:
    """Every tick, or every second or third, so that their labels stay apart and on the chart."""
    halves = {x: fonts.width(text, TEXT_SIZE) / 2 for x, text in ticks.items()}
    places = [x for x, half in halves.items() if half <= x <= width - half]
    if len(places) < 2:
        return {x: ticks[x] for x in places}
    gap = min(right - left for left, right in zip(places, places[1:], strict=False))
    return {x: ticks[x] for x in places[:: 1 + int((2 * max(halves.values()) + 5) // gap)]}


def _points(
    xs: Sequence[float], ys: Sequence[float | None], x_axis: Axis, y_axis: Axis, area: Box
) -> list[Point]:
    pairs = ((x, y) for x, y in zip(xs, ys, strict=False) if y is not None)
    points = [(_across(x, x_axis, area), _down(y, y_axis, area)) for x, y in pairs]
    # The middle of a level stretch, which is most of a sparse path, draws nothing.
    return [
        point
        for index, point in enumerate(points)
        if not 0 < index < len(points) - 1
        or not points[index - 1][1] == point[1] == points[index + 1][1]
    ]


def _across(x: float, axis: Axis, area: Box) -> float:
    return round(area.left + axis.share(x) * (area.right - area.left), 1)


def _down(y: float, axis: Axis, area: Box) -> float:
    return round(area.bottom - axis.share(y) * (area.bottom - area.top), 1)


def _ordinal(when: date | str) -> int:
    return (date.fromisoformat(when[:10]) if isinstance(when, str) else when).toordinal()
