"""Variables as bars, leaders first, with a column of bars for each series."""

from collections.abc import Iterator
from functools import partial

from report.document import numbers, palette
from report.document.blocks import PAGE_WIDTH, Cell, Panel, Table, heading_row, row
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.document.figures.packing import Flexible
from report.document.figures.ranking import CELL_PADDING, Ranking, percent_of
from report.results import exhibits

DIGIT_WIDTH = 6.3
LONE_BAR, NARROWEST_BAR = 150, 72
"""With its number. Several series share the width of a lone one, down to the second figure."""


def ranked_bars(context: Context, exhibit: exhibits.Bars, colour: str) -> Iterator[Flexible]:
    if exhibit.labels and exhibit.series:
        ranking = Ranking(context, exhibit, exhibit.series)
        bars = max(NARROWEST_BAR * len(exhibit.series), LONE_BAR)
        least = min(ranking.least_width(bars), PAGE_WIDTH)
        yield Flexible(least, partial(_bars_panel, ranking, exhibit, colour, bars))


def _bars_panel(
    ranking: Ranking, exhibit: exhibits.Bars, colour: str, bars_width: float, width: float
) -> Panel:
    t = ranking.context.t
    names_width = ranking.names_width(bars_width, width)
    headings, widths = [Cell(t("column.variable"))], [percent_of(names_width, width)]
    columns = [list(map(Cell, ranking.names(names_width)))]
    for at, (key, every) in enumerate(exhibit.series.items()):
        values = every[: ranking.shown]
        texts, unit = numbers.column(values)
        bars = _plain_bars(values) if at else _leading_bars(exhibit, values, colour)
        columns += [bars, list(map(Cell, texts))]
        headings.append(Cell((t.label("series", key), unit), "over", span=2))
        widths += [0, percent_of(CELL_PADDING + DIGIT_WIDTH * max(map(len, texts)), width)]
    rows = tuple(row(*cells) for cells in zip(*columns, strict=True))
    table = Table((heading_row(*headings),), rows, "compact", tuple(widths), scrolls=False)
    return ranking.panel(table, width)


def _leading_bars(exhibit: exhibits.Bars, values: list[float | None], colour: str) -> list[Cell]:
    """The first series has the intervals and the threshold, and colour for what was chosen."""
    intervals = (exhibit.intervals or [(None, None)] * len(values))[: len(values)]
    chosen = (exhibit.chosen or [True] * len(values))[: len(values)]
    ends = (end for interval in intervals for end in interval)
    scale = BarScale.spanning([*values, *ends], exhibit.threshold)
    return [
        scale.bar(value, palette.bar_colour(colour) if kept else palette.UNCHOSEN, interval)
        for value, interval, kept in zip(values, intervals, chosen, strict=True)
    ]


def _plain_bars(values: list[float | None]) -> list[Cell]:
    scale = BarScale.spanning(values)
    return [scale.bar(value, palette.UNCHOSEN) for value in values]
