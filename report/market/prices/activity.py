"""How eventful each session was. News shows in range and trading; a wrong price does not."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

WILD = 3
"""This many times the usual range or trading is no ordinary day."""


@dataclass(frozen=True)
class Activity:
    """Each series is NaN where the bars do not tell, and any comparison with it is then false."""

    spread: pd.Series
    """The day's high over its low, in logs."""
    range: pd.Series
    shares: pd.Series
    turnover: pd.Series
    """With `range` and `shares`: as a multiple of the usual."""

    @classmethod
    def of(cls, bars: pd.DataFrame) -> Self:
        spread = logs(bars["high"]) - logs(bars["low"])
        shares, turnover = bars["volume"], bars["volume"] * bars["close"]
        return cls(spread, *(values / usual(values) for values in (spread, shares, turnover)))

    @property
    def trading(self) -> pd.Series:
        """Vendors restate the volume for a split or leave it, so the calmer reading counts."""
        return pd.Series(np.minimum(self.shares, self.turnover))


def logs(prices: pd.Series) -> pd.Series:
    return pd.Series(np.log(prices.where(prices > 0)))


def usual(values: pd.Series) -> pd.Series:
    """The median of the last quarter's values before each bar."""
    return values.where(values > 0).rolling(60, min_periods=5).median().shift()
