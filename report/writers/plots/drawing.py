"""Builds a chart's matplotlib figure. At 72 dots an inch, a point is a pixel of the page.

The margins are worked out from the text, since a layout engine would draw each chart twice.
"""

from dataclasses import replace
from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox

from report.document import palette
from report.document.charts import LABEL_SIZE, MOST_IN_LEGEND, Chart, Line, Mark, Shading
from report.document.ruler import text_width, wrapped
from report.writers.plots import naming
from report.writers.plots.style import HAIRLINE
from report.writers.plots.ticks import Ticks, ticks_for

DPI = 72
TITLE_LINE = 12.5
ABOVE, ABOVE_WITH_MARK, BELOW, TICK_PADDING = 7, 14, 16, 5
MARGIN = 0.04
"""Of an axis' range, so that no line runs along its edge."""
NEAR_ZERO = 5
"""An axis starts at zero if its highest value is over this many times its lowest."""
BAND_OPACITY = 0.14
DASHED, DOTTED = (0, (4, 2.5)), (0, (1.5, 1.5))


def figure(chart: Chart, lang: str) -> Figure:
    x_ticks, y_ticks = _x_ticks(chart, lang), _y_ticks(chart, lang)
    if chart.mark and not _spans(x_ticks, chart.mark.x):
        chart = replace(chart, mark=None)
    names = naming.place_for(chart)
    ticks_right = chart.y.far_side or names == "left"

    # From the bottom up: the x axis' title, its ticks, the plot, and the y axis' title.
    x_title = wrapped(chart.x.title, LABEL_SIZE, chart.width)
    y_title = wrapped(chart.y.title, LABEL_SIZE, chart.width)
    area = _plot_area(chart, x_ticks, y_ticks, names, ticks_right)
    area = area.translated(0, TITLE_LINE * len(x_title))
    height = area.y1 + _above(chart, names) + TITLE_LINE * len(y_title)

    made = Figure((chart.width / DPI, height / DPI), DPI, frameon=False)
    axes = made.add_axes(area.transformed(made.transFigure.inverted()).bounds)
    _set_axes(axes, x_ticks.thinned(area.width), y_ticks, ticks_right)
    for shading in chart.shadings:
        _shade(axes, shading)
    lines = [_draw(axes, chart, at, names) for at in range(len(chart.lines))]
    naming.name_lines(axes, chart, lines, names)
    if chart.mark:
        _draw_mark(axes, chart.mark)
    _write_titles(made, area, x_title, y_title)
    return made


def _x_ticks(chart: Chart, lang: str) -> Ticks:
    points = (point for line in chart.lines for point in zip(line.x, line.y, strict=False))
    values = [x for x, y in points if y is not None] + list(chart.x.reaches)
    return ticks_for(values, chart.x.scale, lang, MARGIN if chart.square else 0)


def _y_ticks(chart: Chart, lang: str) -> Ticks:
    values = [y for line in chart.lines for y in chain(line.y, *line.band) if y is not None]
    if values and 0 < min(values) < max(values) / NEAR_ZERO:
        values.append(0)
    return ticks_for([*values, *chart.y.reaches], chart.y.scale, lang, MARGIN)


def _spans(ticks: Ticks, value: float) -> bool:
    """Stored lines are rounded to six digits, and the value is not."""
    return ticks.low - 1e-5 * abs(ticks.low) <= value <= ticks.high + 1e-5 * abs(ticks.high)


def _above(chart: Chart, names: naming.Place) -> float:
    return (ABOVE_WITH_MARK if chart.mark else ABOVE) + naming.headroom(chart, names)


def _plot_area(
    chart: Chart, x_ticks: Ticks, y_ticks: Ticks, names: naming.Place, ticks_right: bool
) -> Bbox:
    """What the ticks and the lines' names leave, with room for half a tick label at each end."""
    sides = y_ticks.widest + TICK_PADDING, naming.margin_for(chart, names)
    left, right = (max(side, x_ticks.widest / 2 + 1) for side in sides[:: -1 if ticks_right else 1])
    width, height = chart.width - left - right, chart.height - BELOW - _above(chart, names)
    if chart.square:
        width = height = min(width, height)
    return Bbox.from_bounds(left, BELOW, width, height)


def _set_axes(axes: Axes, x_ticks: Ticks, y_ticks: Ticks, ticks_right: bool) -> None:
    axes.patch.set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_coords(0, 0)  # or matplotlib measures every tick to place an empty label
    if ticks_right:
        axes.tick_params("y", labelleft=False, labelright=True)
    if x_ticks.log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(list(x_ticks.labels), list(x_ticks.labels.values()))
    axes.set_yticks(list(y_ticks.labels), list(y_ticks.labels.values()))
    axes.set_xlim(x_ticks.low, x_ticks.high)
    axes.set_ylim(y_ticks.low, y_ticks.high)
    for value, gridline in zip(y_ticks.labels, axes.get_ygridlines(), strict=True):
        gridline.set_clip_on(False)
        if value == 0:
            gridline.set_color(palette.GREY)


def _draw(axes: Axes, chart: Chart, at: int, place: naming.Place) -> Line2D:
    line = chart.lines[at]
    points = np.array([p for p in zip(line.x, line.y, strict=False) if p[1] is not None], float)
    # The leading line lies on top.
    artist = Line2D(*points.T, color=line.colour, clip_on=False, zorder=2 + 1 / (1 + at))
    many = sum(bool(one.label) for one in chart.lines) > MOST_IN_LEGEND
    artist.set_linewidth(1.1 if line.dashed or many else 1.6)
    if line.dashed:
        artist.set_linestyle(DASHED)
    elif place == "beside" and at >= MOST_IN_LEGEND:
        artist.set_linestyle(DOTTED)  # the colours come round again
    if len(points) == 1:
        artist.set(marker="o", markersize=4)
    _draw_band(axes, line)
    return axes.add_line(artist)


def _draw_band(axes: Axes, line: Line) -> None:
    known = [(x, *ends) for x, ends in zip(line.x, line.band, strict=False) if None not in ends]
    outline = [(x, low) for x, low, _ in known] + [(x, high) for x, _, high in reversed(known)]
    if outline:
        corners = np.array(outline, float)
        axes.add_artist(Polygon(corners, fc=(line.colour, BAND_OPACITY), lw=0, clip_on=False))


def _shade(axes: Axes, shading: Shading) -> None:
    """One path for all the cells of a shade keeps the SVG small."""
    corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in shading.cells]
    path = Path.make_compound_path_from_polys(np.array(corners))
    axes.add_artist(PathPatch(path, fc=shading.colour, lw=0, clip_on=False))


def _draw_mark(axes: Axes, mark: Mark) -> None:
    axes.axvline(mark.x, color=palette.INK, lw=HAIRLINE, ls=(0, (2, 2)), clip_on=False)
    half, box = text_width(mark.label, LABEL_SIZE) / 2, axes.bbox
    wanted = axes.transData.transform((mark.x, 0))[0]
    centre = min(max(wanted, box.x0 + half), box.x1 - half)
    axes.figure.text(centre, box.y1 + 3, mark.label, transform=None, color=palette.INK, ha="center")


def _write_titles(made: Figure, box: Bbox, x_title: list[str], y_title: list[str]) -> None:
    """The y axis' title lies flat above the chart, where it reads in Korean too."""
    width, height = made.bbox.size
    for at, text in enumerate(y_title):
        made.text(0, height - LABEL_SIZE - at * TITLE_LINE, text, transform=None)
    for at, text in enumerate(reversed(x_title)):
        half = text_width(text, LABEL_SIZE) / 2
        centre = min(max((box.x0 + box.x1) / 2, half), width - half)
        made.text(centre, 3 + at * TITLE_LINE, text, transform=None, ha="center")
