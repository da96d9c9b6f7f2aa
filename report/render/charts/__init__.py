"""Where each mark of a chart goes. The templates draw them, as SVG lines under HTML text."""

import math
from collections.abc import Iterable
from functools import partial

from markupsafe import escape

from report.render.charts import bars, grid, lines, rows
from report.render.fonts import Fonts
from report.render.names import shortened


class Charts:
    """Templates know it as `charts`."""

    def __init__(self, fonts: Fonts, lang: str) -> None:
        self.Series = lines.Series
        self.lines = partial(lines.plot, fonts, lang)
        self.spark = lines.spark
        self.bars = bars.bars
        self.grid = grid.grid
        self.rows = partial(rows.rows, fonts)
        self.even_width = rows.even_width
        self._fonts = fonts

    def depth(self, text: str, size: float, width: float = rows.PAGE) -> int:
        """About how many lines a text takes, erring on the high side."""
        return math.ceil(1.04 * self._fonts.width(escape(text).striptags(), size) / width)

    def fitted(self, names: Iterable[str], width: float) -> dict[str, str]:
        """The names, cut to one line of a table's cell that is `width` pixels wide."""
        return shortened(names, lambda name: self._fonts.width(name, rows.CELL_TEXT_SIZE) <= width)
