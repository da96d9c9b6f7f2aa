"""Line charts whose lines carry their own names."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

from report.render import palette
from report.render.charts.axis import Axis, linear_axis, log_axis, year_axis
from report.render.charts.frame import Frame
from report.render.charts.labels import LINE_HEIGHT, Box, Point, inside, spread, traced
from report.render.fonts import Fonts
from report.render.names import shortened

TEXT_SIZE = 9
MOST_LINES = 8
LONGEST_LABEL = 108
LEADER = 14


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float | None]
    band: Sequence[tuple[float | None, float | None]] | None = None
    dashed: bool = False
    colour: str | None = None


@dataclass(frozen=True)
class Stroke:
    points: list[Point]
    colour: str
    dashes: str = ""
    band: list[Point] = field(default_factory=list)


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
    ticks_right: bool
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
    height: int = 136,
    log_x: bool = False,
    years: bool = False,
    square: bool = False,
    percent: str = "",
    chosen: tuple[float, str] | None = None,
    y_range: Sequence[float] = (),
) -> Plot:
    """`percent` names the axes that hold shares, as in "xy". `chosen` is an x and its label."""
    series = [line for line in series if any(y is not None for y in line.y)][:MOST_LINES]
    xs = [x for s in series for x, y in zip(s.x, s.y, strict=False) if y is not None] or [1]
    if chosen and not min(xs) - 1e-5 * abs(min(xs)) <= chosen[0] <= max(xs) + 1e-5 * abs(max(xs)):
        chosen = None
    ys = [y for line in series for y in chain(line.y, *line.band or ()) if y is not None]
    if log_x:
        x_axis = log_axis(xs, lang)
    elif years:
        x_axis = year_axis(xs, lang)
    else:
        x_axis = linear_axis(xs, lang, "x" in percent, pad=0.04 * square)
    if ys and 0 < min(ys) < max(ys) / 5:
        ys.append(0)
    y_axis = linear_axis([*ys, *y_range], lang, "y" in percent, pad=0.04)

    gutter = round(5 + max(fonts.width(tick, TEXT_SIZE) for tick in y_axis.ticks.values()))
    top, bottom = 13 if chosen else 7, height - 15
    right = min(gutter + bottom - top if square else width, width - 8)
    frame = Frame(x_axis, y_axis, Box(gutter, top, right, bottom))
    strokes = _strokes(series, frame, colour)

    names = [line.label for line in series if line.label]
    short = shortened(names, lambda label: fonts.width(label, TEXT_SIZE) <= LONGEST_LABEL)
    texts = {at: short[line.label] for at, line in enumerate(series) if line.label}
    widths = {at: fonts.width(text, TEXT_SIZE) for at, text in texts.items()}
    rules = [Box(frame.x(x) - 2, top, frame.x(x) + 2, bottom) for x in (chosen or ())[:1]]
    if y_axis.low < 0 < y_axis.high:
        rules.append(Box(gutter, frame.y(0), right, frame.y(0)))
    crowded = len(series) > 3 or (square and len(series) > 2)
    boxes = None if crowded else inside([s.points for s in strokes], widths, frame.area, rules)

    on_left = False
    if boxes is not None:
        labels = [
            Label(b.left, b.top + 1, texts[at], strokes[at].colour) for at, b in boxes.items()
        ]
    else:
        margin = round(max(widths.values(), default=0) + LEADER + 1)
        on_left = _fan(strokes, min) > _fan(strokes, max) and not square
        edges = (margin, width - gutter) if on_left else (gutter, min(right, width - margin))
        frame = replace(frame, area=Box(edges[0], top, edges[1], bottom))
        strokes = _strokes(series, frame, colour)
        if square and len(texts) <= 3:
            strokes, labels = _pointed(strokes, texts, frame.area)
        elif square or (len(texts) > 1 and not _fan(strokes, min if on_left else max)):
            strokes, labels = _keyed(strokes, texts, frame.area)
        else:
            labels = _at_ends(strokes, texts, widths, frame.area, on_left)

    if chosen:
        span = fonts.width(chosen[1], TEXT_SIZE)
        left = min(max(frame.x(chosen[0]) - span / 2, frame.area.left), frame.area.right - span)
        labels.append(Label(left, 0, chosen[1], palette.INK))
    return Plot(
        width,
        height,
        frame.area,
        x_title,
        y_title,
        x_ticks=_thinned({frame.x(x): text for x, text in x_axis.ticks.items()}, fonts, width),
        y_ticks={frame.y(y): text for y, text in y_axis.ticks.items()},
        ticks_right=on_left,
        strokes=strokes[::-1],
        labels=labels,
        chosen=frame.x(chosen[0]) if chosen else None,
    )


def spark(values: Sequence[float | None], width: int, height: int) -> list[Point]:
    y_axis = linear_axis([value for value in values if value is not None], "en")
    frame = Frame(Axis(0, max(1, len(values) - 1), {}), y_axis, Box(2, 2, width - 2, height - 2))
    return frame.points(range(len(values)), values)


def _strokes(series: Sequence[Series], frame: Frame, colour: str) -> list[Stroke]:
    colours = (colour, palette.INK, palette.MIDDLE)
    return [
        Stroke(
            frame.points(line.x, line.y),
            line.colour or (palette.SOFT if line.dashed and at else colours[at % 3]),
            "4 2.5" if line.dashed else "",
            frame.points(line.x, (low for low, _ in line.band or ()))
            + frame.points(line.x, (high for _, high in line.band or ()))[::-1],
        )
        for at, line in enumerate(series)
    ]


def _fan(strokes: Sequence[Stroke], end: Any) -> float:
    """How far apart the lines are at their left (`min`) or right (`max`) ends."""
    heights = [end(stroke.points)[1] for stroke in strokes] or [0]
    return float(max(heights) - min(heights))


def _at_ends(
    strokes: list[Stroke], texts: dict[int, str], widths: dict[int, float], area: Box, left: bool
) -> list[Label]:
    ends = [(min if left else max)(strokes[at].points)[1] for at in texts]
    edge, away = (area.left, -1) if left else (area.right, 1)
    return [
        Label(
            edge + away * LEADER - left * widths[at],
            row - LINE_HEIGHT / 2,
            texts[at],
            strokes[at].colour,
            leader=[(edge + away * 2, end), (edge + away * (LEADER - 2), round(row, 1))],
        )
        for at, end, row in zip(texts, ends, spread(ends, area.top, area.bottom - 4), strict=True)
    ]


def _pointed(
    strokes: list[Stroke], texts: dict[int, str], area: Box
) -> tuple[list[Stroke], list[Label]]:
    """Lines with no free end are named from the side, each with a dot where its leader lands."""
    dots, labels = [], []
    for row, (at, text) in enumerate(texts.items()):
        y, colour = area.top + 14 + 13 * row, strokes[at].colour
        spot = min(traced(strokes[at].points), key=lambda point: abs(point[1] - y) - point[0] / 8)
        leader = [spot, (area.right + LEADER - 8, y)]
        dots.append(Stroke([spot], colour))
        labels.append(Label(area.right + LEADER - 5, y - LINE_HEIGHT / 2, text, colour, leader))
    return dots + strokes, labels


def _keyed(
    strokes: list[Stroke], texts: dict[int, str], area: Box
) -> tuple[list[Stroke], list[Label]]:
    """Lines that meet at their ends get a key, and dots once the colours run out."""
    strokes = [
        replace(stroke, dashes=stroke.dashes or "1.5 1.5" * (at >= 3))
        for at, stroke in enumerate(strokes)
    ]
    rows = {at: area.top + 6 + 13 * row for row, at in enumerate(texts)}
    samples = [
        replace(strokes[at], points=[(area.right + 10, y), (area.right + 24, y)], band=[])
        for at, y in rows.items()
    ]
    labels = [
        Label(area.right + 28, y - LINE_HEIGHT / 2, texts[at], strokes[at].colour)
        for at, y in rows.items()
    ]
    return strokes + samples, labels


def _thinned(ticks: dict[float, str], fonts: Fonts, width: int) -> dict[float, str]:
    """Every tick, or every second or third, so that their labels stay apart and on the chart."""
    halves = {x: fonts.width(text, TEXT_SIZE) / 2 for x, text in ticks.items()}
    places = [x for x, half in halves.items() if half <= x <= width - half]
    gap = min((right - left for left, right in pairwise(places)), default=width)
    every = 1 + int((2 * max(halves.values(), default=0) + 5) // gap)
    return {x: ticks[x] for x in places[::every]}
