"""Daily bars: a frame of `COLUMNS`, indexed by the session's date in rising order."""

from datetime import date

import numpy as np
import pandas as pd

PRICES = ["open", "high", "low", "close"]
COLUMNS = [*PRICES, "adjusted", "volume"]
USUAL_DIVIDEND = 1.05
"""A step of the adjusted close up to this size is believed without a fall in the close."""


def tidy(raw: pd.DataFrame) -> pd.DataFrame:
    """A row without a close, such as a dividend's or an empty last bar, is not a bar."""
    bars = raw.reindex(columns=COLUMNS).astype(float).replace([np.inf, -np.inf], np.nan)
    bars.index = pd.DatetimeIndex(raw.index).normalize().as_unit("s").rename("day")
    # Vendors write zero for a price that they do not have.
    bars = bars.mask(bars == 0).dropna(subset="close")
    return bars[bars.index.notna() & ~bars.index.duplicated(keep="last")].sort_index()


def until(bars: pd.DataFrame, last: date) -> pd.DataFrame:
    return bars[bars.index <= pd.Timestamp(last)]


def days(bars: pd.DataFrame) -> list[date]:
    return list(pd.DatetimeIndex(bars.index).date)


def comparable(bars: pd.DataFrame, *, dividends: bool) -> pd.DataFrame:
    """Prices restated in the shares of the last bar, whose own prices stay as quoted.

    The ratio of the adjusted close to the close takes a small step up at a dividend and a large
    step at a split. A step that makes a jump, rather than removing one, is a vendor's error.
    """
    close = bars["close"]
    ratio = (bars["adjusted"] / close).where(lambda ratio: ratio > 0).ffill()
    step = ratio / ratio.shift()
    move = (close / close.shift()).abs()
    large = ~step.between(0.8, 1.25)
    removes_jump = np.abs(np.log(move * step)) < np.abs(np.log(move))
    dividend = ~large & (removes_jump | step.between(1 / USUAL_DIVIDEND, USUAL_DIVIDEND))
    step = step.where((large & removes_jump) | (dividend & dividends), 1.0)
    later_steps = step[::-1].cumprod()[::-1] / step
    restated = bars.copy()
    restated[PRICES] = bars[PRICES].div(later_steps, axis=0)
    return restated


def percent_change(end: pd.Series, start: pd.Series) -> pd.Series:
    """Undefined where either price is not positive, as oil's was in April 2020."""
    return (100 * (end / start - 1)).where((end > 0) & (start > 0))
