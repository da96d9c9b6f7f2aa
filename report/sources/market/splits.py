"""Finds the splits in a file that has no adjusted close, as exchanges' own files have not."""

import numpy as np
import pandas as pd

_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100])
_BEYOND_NEWS = 10
"""From this ratio on, an overnight jump is a split however wild the day."""
_BEYOND_LIMIT = {"XKRX": 2}
"""The same where the exchange limits a day's move, as Korea's does to 30%."""


def adjusted_close(bars: pd.DataFrame, calendar: str) -> pd.Series:
    """A split is a jump by a round ratio on an otherwise ordinary day, which a crash never is.

    Each bar is judged on itself and earlier ones, so later bars change nothing.
    """
    close = bars["close"].where(bars["close"] > 0)
    opening = bars["open"].where(bars["open"] > 0, close)
    jump = np.log(close.shift() / opening)
    size = jump.abs()
    ratio = _RATIOS[np.abs(size.to_numpy()[:, None] - np.log(_RATIOS)).argmin(axis=1)]
    miss = (size - np.log(ratio)).abs()

    spread, turnover = (bars["high"] - bars["low"]) / close, bars["volume"] * close
    wild = (spread > 3 * _usual(spread)) | (turnover > 3 * _usual(turnover))
    ordinary = ~wild & (miss < (6 * _usual(size)).clip(0.02, 0.05).fillna(0.05))
    # A fall by a third is common news, so only a known, quiet volume makes it three for two.
    ordinary &= (ratio >= 2) | (turnover < 2 * _usual(turnover))
    split = ordinary | ((ratio >= _BEYOND_LIMIT.get(calendar, _BEYOND_NEWS)) & (miss < 0.15))
    steps = pd.Series(np.where(jump > 0, ratio, 1 / ratio), bars.index)
    return bars["close"] * steps.where(split, 1.0).cumprod()


def _usual(values: pd.Series) -> pd.Series:
    return values.where(values > 0).rolling(60, min_periods=5).median().shift()
