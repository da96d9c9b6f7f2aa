"""Exhibits with a row a variable, leaders first: as bars, or as a table of numbers."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from report.document import numbers, palette
from report.document.blocks import (
    PAGE_WIDTH,
    Block,
    Cell,
    Details,
    Panel,
    Table,
    heading_row,
    row,
)
from report.document.context import Context
from report.document.figures.bars import BarScale
from report.document.figures.captions import Captions
from report.document.figures.packing import Flexible
from report.document.names import CELL_TEXT_SIZE
from report.document.ruler import plain, text_width
from report.results import exhibits

LEADERS = 10
MOST_ON_SCREEN = 300
NARROWEST_NAMES, WIDEST_CELL = 44, 128
NAMES_GAIN = 0.25
"""The names' share of any width to spare."""
CELL_PADDING, DIGIT_WIDTH = 8, 6.3
LONE_BAR, NARROWEST_BAR = 150, 72
"""With its number. Several series share the width of a lone one, down to the second figure."""
MOST_WITH_UNITS = 3
"""In a table of more columns, a heading has no room for a power of ten."""

Series = dict[str, list[float | None]]


@dataclass(frozen=True)
class Ranking:
    """What bars and tables have in common: the column of names, and what is said below."""

    context: Context
    exhibit: exhibits.Bars | exhibits.Table
    series: Series

    @property
    def shown(self) -> int:
        """ "And one more" would take that one's place, so a list is cut by at least two."""
        count = len(self.exhibit.labels)
        return count if count <= LEADERS else LEADERS - 1

    @property
    def names_width(self) -> float:
        names = map(self.context.t.names.whole, self.exhibit.labels[: self.shown])
        return max(widest(names), NARROWEST_NAMES) + 2

    def names(self, width: float) -> list[str]:
        return self.context.t.names.fitted(self.exhibit.labels[: self.shown], width)

    def panel(self, table: Table, width: float) -> Panel:
        words = Captions(self.context.t, self.exhibit)
        left_out = len(self.exhibit.labels) - self.shown
        blocks: list[Block] = [table, *words.note(left_out)]
        if left_out and self.context.screen:
            blocks.append(self._every_row())
        return Panel(words.title, width, tuple(blocks))

    def _every_row(self) -> Details:
        t, labels = self.context.t, self.exhibit.labels
        head = heading_row(t("column.variable"), *(t.label("series", key) for key in self.series))
        rows = tuple(
            row(t.names.whole(label), *(numbers.number(value, 4) for value in values))
            for label, *values in zip(labels[:MOST_ON_SCREEN], *self.series.values(), strict=False)
        )
        summary = t("page.all" if len(rows) == len(labels) else "page.first", count=len(rows))
        return Details(summary, (Table((head,), rows, name=self.exhibit.key),))


def widest(texts: Iterable[str]) -> float:
    return min(WIDEST_CELL, max(text_width(text, CELL_TEXT_SIZE) for text in texts))


def ranked_bars(context: Context, exhibit: exhibits.Bars, colour: str) -> Iterator[Flexible]:
    if exhibit.labels and exhibit.series:
        ranking = Ranking(context, exhibit, exhibit.series)
        bars = max(NARROWEST_BAR * len(exhibit.series), LONE_BAR)
        least = min(ranking.names_width + bars, PAGE_WIDTH)
        yield Flexible(least, partial(_bars_panel, ranking, exhibit, colour, least))


def _bars_panel(
    ranking: Ranking, exhibit: exhibits.Bars, colour: str, least: float, width: float
) -> Panel:
    t = ranking.context.t
    names_width = ranking.names_width + NAMES_GAIN * (width - least)
    headings, widths = [Cell(t("column.variable"))], [_percent(names_width, width)]
    columns = [list(map(Cell, ranking.names(names_width)))]
    for at, (key, every) in enumerate(exhibit.series.items()):
        values = every[: ranking.shown]
        texts, unit = numbers.column(values)
        bars = _plain_bars(values) if at else _leading_bars(exhibit, values, colour)
        columns += [bars, list(map(Cell, texts))]
        headings.append(Cell((t.label("series", key), unit), "over", span=2))
        widths += [0, _percent(CELL_PADDING + DIGIT_WIDTH * max(map(len, texts)), width)]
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


def ranked_table(context: Context, exhibit: exhibits.Table) -> Iterator[Flexible]:
    known = {key: v for key, v in exhibit.columns.items() if any(one is not None for one in v)}
    if exhibit.labels and known:
        ranking = Ranking(context, exhibit, known)
        least = min(ranking.names_width + sum(_least_widths(ranking)), PAGE_WIDTH)
        yield Flexible(least, partial(_table_panel, ranking, least))


def _least_widths(ranking: Ranking) -> list[float]:
    """Each column must hold its numbers, which are wider when aligned, and any word above them."""
    widths = []
    for key, values in ranking.series.items():
        words = plain(ranking.context.t.label("series", key)).split()
        digits = widest(numbers.mixed(values[: ranking.shown]))
        widths.append(CELL_PADDING + max(30, widest(words), 1.1 * digits))
    return widths


def _table_panel(ranking: Ranking, least: float, width: float) -> Panel:
    t = ranking.context.t
    names_width = ranking.names_width + NAMES_GAIN * (width - least)
    headings, columns = [Cell(t("column.variable"))], [ranking.names(names_width)]
    for key, every in ranking.series.items():
        values, has_unit = every[: ranking.shown], len(ranking.series) <= MOST_WITH_UNITS
        texts, unit = numbers.column(values) if has_unit else (numbers.mixed(values), "")
        headings.append(Cell((t.label("series", key), unit)))
        columns.append(texts)
    needs = _least_widths(ranking)
    shared = [(width - names_width) * need / sum(needs) for need in needs]
    widths = tuple(_percent(part, width) for part in (names_width, *shared))
    rows = tuple(row(*cells) for cells in zip(*columns, strict=True))
    return ranking.panel(Table((heading_row(*headings),), rows, "compact", widths), width)


def _percent(part: float, whole: float) -> float:
    """Rounded down, so that the columns never add up to more than the table."""
    return math.floor(10_000 * part / whole) / 100
