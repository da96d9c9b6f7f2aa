"""Counts of rows on a grid, as a chart whose cells darken with their count."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from report.document import palette
from report.document.blocks import Panel
from report.document.charts import WIDEST, Axis, Chart, Line, Shading
from report.document.figures.captions import Captions
from report.document.figures.curves import HEIGHT, NARROWEST
from report.document.figures.packing import Flexible
from report.document.ruler import plain
from report.document.wording import Wording
from report.results.exhibits import Density

SHADES = 7
PALEST = 0.05


def density(t: Wording, exhibit: Density, colour: str) -> Iterator[Flexible]:
    words, across, up = Captions(t, exhibit), exhibit.x_edges, exhibit.y_edges
    x = Axis(plain(words["x"]), reaches=(across[0], across[-1]))
    y = Axis(plain(words["y"]), reaches=(up[0], up[-1]))
    on_both = max(across[0], up[0]), min(across[-1], up[-1])
    diagonal = Line(on_both, on_both, palette.INK, dashed=True)
    shadings = _shadings(exhibit, colour)

    def panel(width: float) -> Panel:
        chart = Chart(plain(words.title), min(width, WIDEST), HEIGHT, x, y, (diagonal,), shadings)
        return Panel(words.title, width, (chart, *words.note()))

    yield Flexible(NARROWEST, panel)


def _shadings(exhibit: Density, colour: str) -> tuple[Shading, ...]:
    """By the root of the count, so that the thin edges show beside the peak."""
    most, cells = max(map(max, exhibit.counts)), defaultdict(list)
    for (bottom, top), counts in zip(pairwise(exhibit.y_edges), exhibit.counts, strict=True):
        for (left, right), count in zip(pairwise(exhibit.x_edges), counts, strict=True):
            if count:
                shade = math.ceil(SHADES * math.sqrt(count / most))
                cells[shade].append((left, bottom, right, top))
    return tuple(
        Shading(palette.tint(colour, PALEST + (1 - PALEST) * (shade / SHADES) ** 1.5), (*boxes,))
        for shade, boxes in sorted(cells.items())
    )
