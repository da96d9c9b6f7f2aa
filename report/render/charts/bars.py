"""Bars that sit in a table's cells. Positions are percentages of the cell's width."""

from collections.abc import Sequence
from dataclasses import dataclass

Interval = tuple[float | None, float | None]


@dataclass(frozen=True)
class Span:
    left: float
    width: float


@dataclass(frozen=True)
class Bar:
    body: Span | None
    whisker: Span | None
    rule: float | None
    """Where a threshold lies, or zero if bars go both ways."""


def bars(
    values: Sequence[float | None],
    intervals: Sequence[Interval | None] | None = None,
    threshold: float | None = None,
    limit: float | None = None,
    least: float = 0,
) -> list[Bar]:
    """The scale reaches `least`, so that trifles look small, and ends at ±`limit`."""
    intervals = intervals or [None] * len(values)
    ends = [end for interval in intervals if interval for end in interval]
    known = [0, least, *(value for value in (*values, *ends, threshold) if value is not None)]
    low, high = min(known), max(known)
    if limit:
        low, high = max(low, -limit), min(high, limit)

    def place(value: float) -> float:
        return round(100 * (min(max(value, low), high) - low) / (high - low or 1), 1)

    def span(start: float | None, end: float | None) -> Span | None:
        if start is None or end is None or start == end:
            return None
        left, right = sorted((place(start), place(end)))
        return Span(left, round(right - left, 1))

    rule = place(threshold) if threshold is not None else place(0) if low < 0 else None
    return [
        Bar(span(0, value), span(*interval) if interval else None, rule)
        for value, interval in zip(values, intervals, strict=True)
    ]
