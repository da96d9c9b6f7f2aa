"""Finds what puts the rows in time order: a date, a year, or only the way that they drift."""

import numpy as np
import pandas as pd

from report import column_names
from report.dataset import as_years
from report.linear.arrays import Array, Index, Mask, Matrix, Vector
from report.study.caps import PREVIEW_ROWS

FEWEST_MOMENTS = 12
DATED_SHARE = 0.9
"""A date that more rows lack describes an event, such as a cancellation, and orders nothing."""
SAME_TIME = 0.99
MOST_COLUMNS = 200
DRIFTING, SLOW = 0.7, 0.8
"""Correlations with the row before: of a target that may be a series, and of a feature that is."""
WALK_BOUND = 25
"""A random walk's n·(1 − correlation) is almost always below this (Sargan and Bhargava 1983)."""


def find_time(frame: pd.DataFrame, kinds: dict[str, str], known: Mask) -> str | None:
    """The date column that nearly every row has; of several, one that the file is sorted by."""
    numbers = [name for name in kinds if kinds[name] == "number"][:MOST_COLUMNS]
    unsorted = []
    for name in (name for name in kinds if kinds[name] == "date"):
        dates = frame.loc[known, name].dropna()
        if column_names.dates_a_subject(name) or len(dates) < DATED_SHARE * known.sum():
            continue
        if dates.nunique() < FEWEST_MOMENTS:
            continue
        if dates.is_monotonic_increasing or dates.is_monotonic_decreasing:
            return name
        if not _is_restated(dates, frame, numbers):
            unsorted.append(name)
    return unsorted[0] if unsorted else None


def _is_restated(dates: pd.Series, frame: pd.DataFrame, numbers: list[str]) -> bool:
    """A date that a number restates, as age does a birthday, describes a row and orders none."""
    days = (dates.iloc[:PREVIEW_ROWS] - dates.min()).dt.days
    others = frame.loc[days.index, numbers]
    with np.errstate(all="ignore"):
        return bool(others.loc[:, others.count() > 2].corrwith(days).min() < -0.995)


def find_years(
    frame: pd.DataFrame, kinds: dict[str, str], known: Mask, keep: tuple[str, ...]
) -> str | None:
    """A column of years that has one row a year, or one for each series in a panel."""
    rows = np.flatnonzero(known)
    for name in (name for name in kinds if column_names.YEAR.fullmatch(name) and name not in keep):
        years = frame[name].iloc[rows]
        if kinds[name] == "number" and years.between(1800, 2200).all():
            moments = pd.factorize(years)[0]
            panel = find_series(frame, rows, moments, kinds)
            if moments.max() + 1 >= FEWEST_MOMENTS and (years.is_unique or panel):
                return name
    return None


def find_series(
    frame: pd.DataFrame, rows: Index, moments: Index, kinds: dict[str, str]
) -> str | None:
    """In a panel, such as countries by year, the column that tells one date's rows apart."""
    if moments.max() >= len(rows) / 2:
        return None
    for name in sorted(kinds):
        if kinds[name] in ("category", "text") or column_names.IDENTIFIER.search(name):
            codes, levels = pd.factorize(frame[name].iloc[rows])
            pairs = pd.unique(moments * (len(levels) + 1) + codes)
            if len(pairs) == len(rows) and len(levels) <= len(rows) / 2:
                return name
    return None


def lag_correlation(values: Array) -> Array:
    """Each column's correlation with itself one row earlier, as 1 − ½·Durbin–Watson."""
    with np.errstate(all="ignore"):
        return np.asarray(
            1 - np.mean(np.diff(values, axis=0) ** 2, axis=0) / 2 / values.var(axis=0)
        )


def looks_like_series(frame: pd.DataFrame, numbers: list[str], target: Vector, rows: Index) -> bool:
    """Whether undated rows follow each other in time: the target drifts, and features do too."""
    # Only the early rows are looked at, since the late ones would then be the test.
    rows = rows[: min(PREVIEW_ROWS, len(rows) * 7 // 10)]
    y = target[rows]
    drift = lag_correlation(y)
    if not numbers or len(rows) < 20 or _is_sorted(y) or not drift > DRIFTING:
        return False

    features = frame[numbers[:MOST_COLUMNS]].iloc[rows].ffill().bfill().to_numpy()
    slow = lag_correlation(features) > min(SLOW, 1 - 10 / len(rows))
    mostly_slow = slow.mean() > 0.5
    if len(rows) * (1 - drift) > WALK_BOUND or not slow.any():
        # Livelier than a random walk, it needs most features to bear it out.
        return bool(drift > 0.9 and mostly_slow)
    return _drifts_beyond(y, features[:, slow][:, :3]) or bool(slow.sum() > 1 and mostly_slow)


def _is_sorted(values: Vector) -> bool:
    steps = np.diff(values)
    return bool(min((steps > 0).mean(), (steps < 0).mean()) < 0.1)


def _drifts_beyond(y: Vector, features: Matrix) -> bool:
    """A table that is only sorted by a feature leaves no drift once that feature is allowed for."""
    x = (features - features.mean(axis=0)) / features.std(axis=0)
    design = np.c_[np.ones(len(x)), x, x**2]
    return bool(lag_correlation(y - design @ np.linalg.lstsq(design, y)[0]) > 0.4)


def follows_time(column: pd.Series, time: pd.Series) -> bool:
    """As a shipping date does the order's date. It is then only the time once more, unless
    it is often blank, as a cancellation date is."""
    if column.count() < DATED_SHARE * time.count():
        return False
    both = pd.DataFrame({"own": as_years(column), "time": as_years(time)})
    with np.errstate(all="ignore"):
        return bool(both.corr().to_numpy()[0, 1] > SAME_TIME)
