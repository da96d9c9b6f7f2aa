"""Finds the splits that the adjusted close does not show, as where a file has none."""

import numpy as np
import pandas as pd

from report.market.prices.activity import WILD, Activity, logs, usual

_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100])
_QUIET, _SURELY_QUIET = 2, 1.5
"""A day's trading, as a multiple of the usual."""
_BEYOND_NEWS = 10
"""From this ratio on, an overnight jump is a split, unless the day shows a collapse."""
_BEYOND_LIMIT = {"XKRX": 2}
"""The same where the exchange limits a day's move, as Korea's does to 30%."""
_COLLAPSE_RANGE = 0.25
"""A share that has really lost nine tenths overnight goes on to swing by more than this."""


def split_ratios(bars: pd.DataFrame, calendar: str, vouched: bool) -> pd.Series:
    """New shares for each old one, at each bar: 1 where there was no split.

    A split is an overnight jump by a round ratio on an otherwise ordinary day, which a crash never
    is. `vouched` says that an adjusted close shows the jumps too, which speaks against a split.
    """
    close = logs(bars["close"])
    fall = close.shift() - logs(bars["open"]).fillna(close)
    ratio = _RATIOS[np.abs(fall.abs().to_numpy()[:, None] - np.log(_RATIOS)).argmin(axis=1)]
    miss = (fall.abs() - np.log(ratio)).abs()
    day = Activity.of(bars)

    exact = miss < (6 * usual(fall.abs())).clip(0.02, 0.05).fillna(0.05)
    # No share really loses two thirds overnight and then trades in its usual range.
    calm_after_fall = (fall > 0) & (ratio >= 3) & (day.range < WILD)
    split = exact & (_is_ordinary(day, ratio, vouched) | calm_after_fall)

    collapse = (day.spread > _COLLAPSE_RANGE) & ~(day.shares < WILD)
    collapse |= vouched & ((day.range > WILD) | (day.trading > WILD))
    beyond = (ratio >= _BEYOND_NEWS) & ~(collapse & (fall > 0))
    split |= (beyond | (ratio >= _BEYOND_LIMIT.get(calendar, np.inf))) & (miss < 0.15)

    takes_back_a_move = (close.diff().shift() - fall).abs() < fall.abs() / 4
    ratios = pd.Series(np.where(fall > 0, ratio, 1 / ratio), bars.index)
    return ratios.where(split & ~takes_back_a_move, 1.0)


def _is_ordinary(day: Activity, ratio: np.ndarray, vouched: bool) -> pd.Series:
    ordinary = ~(day.range > WILD) & ~(day.trading > WILD)
    # A fall by a third is common news, so only a known, quiet volume makes it three for two.
    ordinary &= (ratio >= 2) | (day.trading < _QUIET)
    if vouched:
        ordinary &= (day.trading < _SURELY_QUIET) | (day.trading.isna() & (day.range < _QUIET))
    return ordinary
