"""Names a chart's lines: a few in a legend, and many at their ends."""

from collections.abc import Sequence
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from report.document import palette
from report.document.charts import LABEL_SIZE, MOST_IN_LEGEND, Chart, Line
from report.document.ruler import text_width
from report.writers.plots.style import HAIRLINE

LINE_HEIGHT, MARK_HEIGHT = 11, 9
LEADER, LEGEND_HANDLE = 14, 27

Place = Literal["nowhere", "above", "beside", "left", "right"]
"""A legend is above or beside the axes; names at the lines' ends are left or right."""


def place_for(chart: Chart) -> Place:
    named = [line for line in chart.lines if line.label]
    if not named:
        return "nowhere"
    if chart.square:
        return "beside"
    if len(named) <= MOST_IN_LEGEND:
        return "above"
    left, right = (_spread(_ends(named, side)) for side in ("left", "right"))
    if not left and not right:
        return "beside"
    return "left" if left > right else "right"


def margin_for(chart: Chart, place: Place) -> float:
    """The width that the names take outside the axes."""
    if place in ("nowhere", "above"):
        return 0
    widest = max(text_width(line.label, LABEL_SIZE) for line in chart.lines)
    return widest + (LEGEND_HANDLE if place == "beside" else LEADER + 1)


def headroom(chart: Chart, place: Place) -> float:
    """The height that a legend takes above the axes."""
    if place != "above":
        return 0
    return LINE_HEIGHT * sum(bool(line.label) for line in chart.lines) // _columns(chart) + 2


def _columns(chart: Chart) -> int:
    """One row if that fits, or else one column."""
    widths = [text_width(line.label, LABEL_SIZE) for line in chart.lines if line.label]
    return len(widths) if sum(widths) + LEGEND_HANDLE * len(widths) <= chart.width else 1


def name_lines(axes: Axes, chart: Chart, drawn: Sequence[Line2D], place: Place) -> None:
    named = [(line, artist) for line, artist in zip(chart.lines, drawn, strict=True) if line.label]
    # Given outright, since matplotlib would skip a label that starts with an underscore.
    artists, labels = [artist for _, artist in named], [line.label for line, _ in named]
    if place == "above":
        corner = (1, 1 + (MARK_HEIGHT if chart.mark else 0) / axes.bbox.height)
        axes.legend(
            artists, labels, loc="lower right", bbox_to_anchor=corner, ncols=_columns(chart)
        )
    elif place == "beside":
        axes.legend(artists, labels, loc="upper left", bbox_to_anchor=(1.02, 1))
    elif place != "nowhere":
        _name_ends(axes, [line for line, _ in named], place)


def _name_ends(axes: Axes, lines: list[Line], side: str) -> None:
    """Each name stands as near its line's end as the others allow, with a leader to it."""
    figure, box = axes.figure, axes.bbox
    edge, away = (box.x0, -1) if side == "left" else (box.x1, 1)
    wanted = [axes.transData.transform((axes.get_xlim()[0], y))[1] for y in _ends(lines, side)]
    heights = _apart(wanted, box.y0 + LINE_HEIGHT / 3, box.y1)
    pixels, align = figure.dpi_scale_trans, "right" if side == "left" else "left"
    for line, end, height in zip(lines, wanted, heights, strict=True):
        xs = [(edge + away * step) / figure.dpi for step in (2, LEADER - 2, LEADER)]
        ys = [end / figure.dpi, height / figure.dpi]
        figure.add_artist(Line2D(xs[:2], ys, transform=pixels, color=palette.GREY, lw=HAIRLINE))
        figure.text(
            xs[2], ys[1], line.label, transform=pixels, color=line.colour, ha=align, va="center"
        )


def _ends(lines: Sequence[Line], side: str) -> list[float]:
    end = min if side == "left" else max
    points = (zip(line.x, line.y, strict=False) for line in lines)
    return [end((x, y) for x, y in line if y is not None)[1] for line in points]


def _spread(values: Sequence[float]) -> float:
    return max(values) - min(values)


def _apart(wanted: Sequence[float], bottom: float, top: float) -> list[float]:
    """Pushes labels up from each other, and down, and takes the middle of the two."""
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    # Less the room that the labels below need, the heights only have to keep their order.
    slack = [wanted[at] - rank * LINE_HEIGHT for rank, at in enumerate(order)]
    highest = top - (len(order) - 1) * LINE_HEIGHT
    heights = {}
    for rank, at in enumerate(order):
        middle = (max(slack[: rank + 1]) + min(slack[rank:])) / 2
        heights[at] = min(max(middle, bottom), highest) + rank * LINE_HEIGHT
    return [heights[at] for at in range(len(wanted))]
