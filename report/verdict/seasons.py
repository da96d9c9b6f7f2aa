"""What the calendar by itself explains of an outcome."""

import numpy as np
from scipy.special import fdtrc

from report.linear.arrays import Index, Matrix, Vector
from report.study.layout import Layout
from report.verdict.basis import directions, unit_rows
from report.verdict.context import calendar

CLEARLY = 0.001
SHORTEST_FIRST = ("hour", "weekday", "season", "trend")
"""Slow swings could imitate a season, but not the other way round."""


def time_shares(layout: Layout, rows: Index, y: Vector, lagged: bool) -> dict[str, float]:
    """The share of the variance that each clear pattern adds to the shorter ones. `y` has every row
    of the frame. Rows of one date count as one, since they share that date's luck."""
    if not layout.ordered:
        return {}
    firsts, means, between = _by_date(layout, rows, y[rows])
    patterns = _clear(calendar(layout, firsts, means), means)
    if lagged:
        # A series that drifts seems to have seasons. True ones show in its changes too.
        later = rows[layout.previous[rows] >= 0]
        dates, changes, _ = _by_date(layout, later, y[later] - y[layout.previous[later]])
        real = {"trend", *_clear(calendar(layout, dates, changes), changes)}
        patterns = {name: pattern for name, pattern in patterns.items() if name in real}
    names = [name for name in SHORTEST_FIRST if name in patterns]
    together = [
        directions(np.vstack([patterns[name] for name in names[: at + 1]]))
        for at in range(len(names))
    ]
    explained = np.maximum.accumulate([0, *(_adjusted_r2(basis, means) for basis in together)])
    return dict(zip(names, (between * np.diff(explained)).tolist(), strict=True))


def _by_date(layout: Layout, rows: Index, y: Vector) -> tuple[Index, Vector, float]:
    """A row for each date, the dates' means, and the share of the variance between dates."""
    moments = np.zeros(len(layout.frame), int)
    moments[layout.rows] = layout.moments
    _, firsts, dates = np.unique(moments[rows], return_index=True, return_inverse=True)
    means = np.bincount(dates, y) / np.bincount(dates)
    return rows[firsts], unit_rows(means), float(means[dates].var() / (y.var() or 1))


def _clear(patterns: dict[str, Matrix], y: Vector) -> dict[str, Matrix]:
    def p(pattern: Matrix) -> float:
        r2, spare = float(np.sum((pattern @ y) ** 2)), len(y) - 1 - len(pattern)
        return float(fdtrc(len(pattern), spare, r2 / max(1 - r2, 1e-12) * spare / len(pattern)))

    return {name: pattern for name, pattern in patterns.items() if p(pattern) < CLEARLY}


def _adjusted_r2(basis: Matrix, y: Vector) -> float:
    return 1 - (1 - float(np.sum((basis @ y) ** 2))) * (len(y) - 1) / (len(y) - 1 - len(basis))
