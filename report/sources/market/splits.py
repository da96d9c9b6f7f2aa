"""Finds the splits that the adjusted close does not show, as where a file has none."""

import numpy as np
import pandas as pd

from report.sources.market.bars import usual

_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100])
_BEYOND_NEWS = 10
"""From this ratio on, an overnight jump is a split, unless the day shows a collapse."""
_BEYOND_LIMIT = {"XKRX": 2}
"""The same where the exchange limits a day's move, as Korea's does to 30%."""
_WILD, _QUIET = 3, 2
"""A day's range or turnover, as a multiple of the usual."""
_COLLAPSE_RANGE = 0.25
"""A share that has really lost nine tenths overnight goes on to swing by more than this."""


def split_ratios(bars: pd.DataFrame, calendar: str, vouched: bool) -> pd.Series:
    """New shares for each old one, at each bar: 1 where there was no split.

    A split is a jump by a round ratio on an otherwise ordinary day, which a crash never is. If an
    adjusted close has `vouched` for the jump, the day must be seen to be quiet. Each bar is judged
    on itself and earlier ones, so later bars change nothing.
    """
    close = bars["close"].where(bars["close"] > 0)
    opening = bars["open"].where(bars["open"] > 0, close)
    jump = np.log(close.shift() / opening)
    size = jump.abs()
    ratio = _RATIOS[np.abs(size.to_numpy()[:, None] - np.log(_RATIOS)).argmin(axis=1)]
    miss = (size - np.log(ratio)).abs()

    spread, turnover = (bars["high"] - bars["low"]) / close, bars["volume"] * close
    range_times, turnover_times = spread / usual(spread), turnover / usual(turnover)
    ordinary = ~(range_times > _WILD) & ~(turnover_times > _WILD)
    ordinary &= miss < (6 * usual(size)).clip(0.02, 0.05).fillna(0.05)
    # A fall by a third is common news, so only a known, quiet volume makes it three for two.
    ordinary &= (ratio >= 2) | (turnover_times < _QUIET)
    wild = (range_times > _WILD) | (turnover_times > _WILD)
    collapse = (jump > 0) & (spread > _COLLAPSE_RANGE) & ~(turnover_times < _WILD)
    if vouched:
        ordinary &= (turnover_times < _QUIET) | (turnover_times.isna() & (range_times < _QUIET))
        collapse |= (jump > 0) & wild
    beyond = ((ratio >= _BEYOND_NEWS) & ~collapse) | (ratio >= _BEYOND_LIMIT.get(calendar, np.inf))
    split = ordinary | (beyond & (miss < 0.15))
    return pd.Series(np.where(jump > 0, ratio, 1 / ratio), bars.index).where(split, 1.0)
