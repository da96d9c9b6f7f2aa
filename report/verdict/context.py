"""What is no feature, yet can make features and the outcome move together: the calendar, the
outcome's past, and the levels of a few large groups."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from report.linear.arrays import Array
from report.study.dependence import coarse_labels
from report.study.layout import Layout
from report.verdict.basis import directions, unit_rows


def dummies(labels: Array) -> Array:
    return np.asarray(labels == np.unique(labels)[1:, None], dtype=float)


def fixed_effects(layout: Layout, rows: Array) -> Array:
    return np.vstack([np.empty((0, len(rows))), *map(dummies, coarse_labels(layout, rows))])


def calendar(layout: Layout, rows: Array, outcome: Array) -> dict[str, Array]:
    """The patterns in time that the outcome shows, each as orthonormal rows."""
    # Overlapping targets swing by chance; without their swings they would seem to revert.
    if not layout.ordered or layout.horizon > 1:
        return {}
    place = np.zeros(len(layout.frame))
    place[layout.rows] = layout.moments / max(layout.moments[-1], 1)
    swings = np.arange(1, min(8, len(np.unique(place[rows])) // 30) + 1)[:, None]
    patterns = {"trend": np.vstack([place[rows], np.cos(np.pi * swings * place[rows])])}
    if layout.time and layout.kinds[layout.time] == "date":
        dates = pd.DatetimeIndex(layout.frame[layout.time].iloc[rows])
        patterns["hour"] = dummies(dates.hour.to_numpy())
        patterns["weekday"] = dummies(dates.day_of_week.to_numpy())
        if (dates.max() - dates.min()).days > 400:
            turns = 2 * np.pi * np.arange(1, 4)[:, None] * dates.day_of_year.to_numpy() / 365.25
            waves = [np.sin(turns), np.cos(turns)] * (dates.day.nunique() > 4)
            patterns["season"] = np.vstack([dummies(dates.month.to_numpy()), *waves])
    outcome, shown = unit_rows(outcome), {}
    for name, columns in patterns.items():
        pattern = directions(unit_rows(columns)) if len(columns) else columns
        fit = len(rows) * np.sum((pattern @ outcome) ** 2)
        if 0 < len(pattern) <= len(rows) / 5 and chdtrc(len(pattern), fit) < 0.05:
            shown[name] = pattern
    return shown


def longer_past(y: Array, previous: Array, rows: Array) -> Array:
    """The outcome two rows earlier, and its means over rows 3–5 and 6–15 before: enough to find
    the level of a series that is measured with noise."""
    values, at = [], rows
    for _ in range(15):
        at = np.where(previous[at] >= 0, previous[at], at)
        values.append(y[at])
    means = [values[1], np.mean(values[2:5], axis=0), np.mean(values[5:], axis=0)]
    return np.array(means[: len(rows) // 40]).reshape(-1, len(rows))
