"""What exhibits with a row a variable share: the column of names, and what is said below."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from report.document import numbers
from report.document.blocks import (
    Block,
    Details,
    Panel,
    Table,
    heading_row,
    row,
)
from report.document.context import Context
from report.document.figures.captions import Captions
from report.document.names import CELL_TEXT_SIZE
from report.document.ruler import text_width
from report.results import exhibits

LEADERS = 10
MOST_ON_SCREEN = 300
NARROWEST_NAMES, NAME_PADDING, WIDEST_CELL = 46, 2, 128
NAMES_GAIN = 0.25
"""The names' share of any width to spare."""
CELL_PADDING = 8

Series = dict[str, list[float | None]]


@dataclass(frozen=True)
class Ranking:
    context: Context
    exhibit: exhibits.Bars | exhibits.Table
    series: Series

    @property
    def shown(self) -> int:
        """ "And one more" would take that one's place, so a list is cut by at least two."""
        count = len(self.exhibit.labels)
        return count if count <= LEADERS else LEADERS - 1

    def least_width(self, numbers_width: float) -> float:
        """Of the whole figure, given what its other columns need."""
        names = map(self.context.t.names.whole, self.exhibit.labels[: self.shown])
        return max(widest(names) + NAME_PADDING, NARROWEST_NAMES) + numbers_width

    def names_width(self, numbers_width: float, width: float) -> float:
        """Once the figure has been given `width`, which is never more than the page."""
        spare = max(0, width - self.least_width(numbers_width))
        return self.least_width(0) + NAMES_GAIN * spare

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


def percent_of(part: float, whole: float) -> float:
    """Rounded down, so that the columns never add up to more than the table."""
    return math.floor(10_000 * part / whole) / 100
