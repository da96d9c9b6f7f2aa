"""Restates prices that are 100 or 1,000 times off, as between pence and pounds."""

from collections import Counter
from datetime import date

import numpy as np
import pandas as pd

from report.market.prices.activity import WILD, Activity, logs
from report.market.prices.bars import days

_POWERS = (2, 3)
"""Pence and cents to the pound or rand; fils to the dinar."""
_ROUGHLY = np.log(1.4)
"""How far a day's own move may carry a price from an exact change of unit."""
_CURRENT = 20
"""The right unit is the one that most of this many last bars have."""


def in_one_unit(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """Closes are held against the close before, and the other prices against their own close."""
    steps = _steps(logs(bars["close"]).ffill().diff())
    if steps.any():
        lasting = ~_is_taken_back(steps)
        steps = steps.mask(lasting & (_is_collapse(bars) | _is_split(bars, steps)), 0)
    level = steps.cumsum()
    # Of equally common units, the earlier: it is the new bars that have yet to prove themselves.
    powers = {"close": level - Counter(level.tail(_CURRENT)).most_common(1)[0][0]}
    close = bars["close"] / 10.0 ** powers["close"]
    for name in ("open", "high", "low"):
        powers[name] = _steps(logs(bars[name]) - logs(close))
        # In a real collapse, the day's open and high do lie that far above its close.
        powers[name] = powers[name].mask(
            (logs(bars[name]) - logs(close).shift()).abs() < _ROUGHLY, 0
        )
    changed = pd.DataFrame(powers).any(axis="columns")
    if not changed.any():
        return bars, []
    mended = bars.assign(**{name: bars[name] / 10.0**power for name, power in powers.items()})
    # The adjusted close may or may not have shared the closes' error.
    mended["adjusted"] /= 10.0 ** _steps(_log_adjustment(mended).diff()).cumsum()
    # Where the unit changed for good, the day of the change says more than all the days before it.
    named = changed if changed.sum() <= _CURRENT or not steps.any() else steps != 0
    return mended, days(bars[named])


def _steps(change: pd.Series) -> pd.Series:
    """For each change in log price, the power of ten of the change of unit that it is, or 0."""
    steps = pd.Series(0, change.index)
    for power in _POWERS:
        steps = steps.mask((change.abs() - power * np.log(10)).abs() < _ROUGHLY, power)
    return pd.Series(steps * np.sign(change).fillna(0))


def _is_taken_back(steps: pd.Series) -> pd.Series:
    """Whether the step is one of a pair that go there and back."""
    found = steps[steps != 0]
    paired = (found == -found.shift()) | (found == -found.shift(-1))
    return paired.reindex(steps.index, fill_value=False)


def _is_collapse(bars: pd.DataFrame) -> pd.Series:
    day = Activity.of(bars)
    return (day.range > WILD) & (day.shares > WILD) & (bars["close"] >= bars["low"])


def _is_split(bars: pd.DataFrame, steps: pd.Series) -> pd.Series:
    """In a split, the number of shares traded moves against the price, and stays there."""
    volume = logs(bars["volume"])
    after = volume[::-1].rolling(5, min_periods=1).median()[::-1]
    shift = -np.sign(steps) * (after - volume.rolling(5, min_periods=1).median().shift())
    adjustment = _log_adjustment(bars)
    # The latest adjusted close is the close itself, so a split leaves their ratio at 1.
    recorded = (_steps(adjustment.diff()) == -steps) & (adjustment.abs() < _ROUGHLY)
    return pd.Series((shift > np.log(10)) | (recorded & ~(shift < np.log(2))))


def _log_adjustment(bars: pd.DataFrame) -> pd.Series:
    return (logs(bars["adjusted"]) - logs(bars["close"])).ffill()
