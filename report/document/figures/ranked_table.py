"""Variables as a table of numbers, leaders first."""

from collections.abc import Iterator
from functools import partial

from report.document import numbers
from report.document.blocks import PAGE_WIDTH, Cell, Panel, Table, heading_row, row
from report.document.context import Context
from report.document.figures.packing import Flexible
from report.document.figures.ranking import CELL_PADDING, Ranking, percent_of, widest
from report.document.ruler import plain
from report.results import exhibits

NARROWEST_COLUMN = 30
TABULAR = 1.1
"""Digits that line up are this much wider than those in a sentence."""
MOST_WITH_UNITS = 3
"""In a table of more columns, a heading has no room for a power of ten."""


def ranked_table(context: Context, exhibit: exhibits.Table) -> Iterator[Flexible]:
    known = {key: v for key, v in exhibit.columns.items() if any(one is not None for one in v)}
    if exhibit.labels and known:
        ranking = Ranking(context, exhibit, known)
        needs = _least_widths(ranking)
        least = min(ranking.least_width(sum(needs)), PAGE_WIDTH)
        yield Flexible(least, partial(_table_panel, ranking, needs))


def _least_widths(ranking: Ranking) -> list[float]:
    """Each column must hold its numbers and any word above them."""
    widths = []
    for key, values in ranking.series.items():
        words = plain(ranking.context.t.label("series", key)).split()
        digits = widest(numbers.mixed(values[: ranking.shown]))
        widths.append(CELL_PADDING + max(NARROWEST_COLUMN, widest(words), TABULAR * digits))
    return widths


def _table_panel(ranking: Ranking, needs: list[float], width: float) -> Panel:
    t = ranking.context.t
    names_width = ranking.names_width(sum(needs), width)
    headings, columns = [Cell(t("column.variable"))], [ranking.names(names_width)]
    for key, every in ranking.series.items():
        values, has_unit = every[: ranking.shown], len(ranking.series) <= MOST_WITH_UNITS
        texts, unit = numbers.column(values) if has_unit else (numbers.mixed(values), "")
        headings.append(Cell((t.label("series", key), unit)))
        columns.append(texts)
    shared = [(width - names_width) * need / sum(needs) for need in needs]
    widths = tuple(percent_of(part, width) for part in (names_width, *shared))
    rows = tuple(row(*cells) for cells in zip(*columns, strict=True))
    return ranking.panel(Table((heading_row(*headings),), rows, "compact", widths), width)
