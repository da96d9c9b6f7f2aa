"""Bars that sit in a table's cells."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from report.document.blocks import Bar, Cell, Extent

Interval = tuple[float | None, float | None]


@dataclass(frozen=True)
class BarScale:
    """What the bars of one column share. A value beyond it is drawn to its end."""

    low: float
    high: float
    threshold: float | None = None

    @classmethod
    def spanning(cls, values: Iterable[float | None], threshold: float | None = None) -> Self:
        known = [value for value in (0, threshold, *values) if value is not None]
        return cls(min(known), max(known), threshold)

    def bar(self, value: float | None, colour: str, interval: Interval | None = None) -> Cell:
        whisker = self._extent(*interval) if interval else None
        return Cell(Bar(colour, self._extent(0, value), whisker, self._rule()), "bar")

    def _rule(self) -> float | None:
        if self.threshold is not None:
            return self._place(self.threshold)
        return self._place(0) if self.low < 0 else None

    def _extent(self, start: float | None, end: float | None) -> Extent | None:
        if start is None or end is None or start == end:
            return None
        left, right = sorted((self._place(start), self._place(end)))
        return Extent(left, round(right - left, 1))

    def _place(self, value: float) -> float:
        inside = min(max(value, self.low), self.high)
        return round(100 * (inside - self.low) / (self.high - self.low or 1), 1)
