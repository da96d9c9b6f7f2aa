"""Where each mark of a chart goes. The templates draw them, as SVG lines under HTML text."""

from functools import partial

from report.render.charts import bars, lines
from report.render.fonts import Fonts


class Charts:
    """Templates know it as `charts`."""

    def __init__(self, fonts: Fonts, lang: str) -> None:
        self.Series = lines.Series
        self.lines = partial(lines.plot, fonts, lang)
        self.spark = lines.spark
        self.bars = bars.bars
