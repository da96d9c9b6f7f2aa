"""Mends or sets aside the bars that cannot be right, and says which they were.

A real crash shows in the day's range and turnover, and stays. A vendor's error shows in neither.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from report.results.market import RepairCode
from report.sources.market.bars import PRICES, comparable, days, usual
from report.sources.market.splits import split_ratios
from report.sources.market.symbols import calendar_name, can_split

_UNITS = (100, 1000)
"""Pence and cents to the pound or rand; fils to the dinar."""
_ROUGHLY = np.log(1.4)
"""How far a day's own move may carry a price from an exact change of unit."""
_CURRENT = 20
"""The right unit is the one that most of this many last bars have."""
_OUTSIDE = np.log(1.2)
"""Settlement prices and rounding put a close a little outside its bar's range, but not this far."""
_FAR = np.log(3)
"""No day's open, high or low lies this far from both that day's close and the one before."""
_SPIKE_TIMES, _WILD_TIMES = 10, 3
"""A spike is this many usual moves; a wild day has this many times the usual range or turnover."""
_LEAST_SPIKE, _LEAST_BLIND_SPIKE, _LEAST_LAST_SPIKE = np.log([1.25, 1.9, 4])
"""In any case: on a day seen to be calm; with closes alone; and with no later bar to go by."""
_LONGEST_SPIKE = 3


@dataclass(frozen=True)
class Repaired:
    bars: pd.DataFrame
    repairs: dict[RepairCode, list[date]]


def repair(bars: pd.DataFrame, ticker: str) -> Repaired:
    """`bars` must hold only what was final at the time, since a later bar can expose an error."""
    bars, other_unit = _in_one_unit(bars, can_split(ticker))
    bars, unsound = _without_unsound_adjusted(bars)
    bars, bad_close, bad_range = _consistent(bars)
    spikes = _spikes(bars)
    bad_bars = sorted(bad_close + days(bars[spikes]))
    bars, splits = _with_splits(bars[~spikes], ticker)
    if stray := _stray_last_bar(bars):
        bars = bars.iloc[:-1]
    repairs: dict[RepairCode, list[date]] = {
        "unit": other_unit,
        "bad_adjusted": unsound,
        "bad_bar": bad_bars + stray,
        "bad_range": bad_range,
        "split": splits,
    }
    return Repaired(bars, repairs)


def _logs(prices: pd.Series) -> pd.Series:
    return pd.Series(np.log(prices.where(prices > 0)))


def _unit_steps(change: pd.Series) -> pd.Series:
    """For each change in log price, the power of ten of the change of unit that it is, or 0."""
    steps = pd.Series(0, change.index)
    for unit in _UNITS:
        steps = steps.mask((change.abs() - np.log(unit)).abs() < _ROUGHLY, round(np.log10(unit)))
    return pd.Series(steps * np.sign(change).fillna(0))


def _in_one_unit(bars: pd.DataFrame, may_split: bool) -> tuple[pd.DataFrame, list[date]]:
    """Closes are held against the close before, and the other prices against their own close."""
    steps = _unit_steps(_logs(bars["close"]).ffill().diff())
    if may_split and steps.any():
        # In a split of 100 to 1, the number of shares traded moves the other way, and stays there.
        volume = _logs(bars["volume"])
        after = volume[::-1].rolling(5, min_periods=1).median()[::-1]
        shift = after - volume.rolling(5, min_periods=1).median().shift()
        steps = steps.mask(-np.sign(steps) * shift > np.log(10), 0)
    level = steps.cumsum()
    current = level.tail(_CURRENT)
    # Of equally common units, the earlier: it is the new bars that have yet to prove themselves.
    powers = {"close": level - Counter(current).most_common(1)[0][0]}
    close = bars["close"] / 10.0 ** powers["close"]
    for name in ("open", "high", "low"):
        powers[name] = _unit_steps(_logs(bars[name]) - _logs(close))
    changed = pd.DataFrame(powers).any(axis="columns")
    if not changed.any():
        return bars, []
    mended = bars.assign(**{name: bars[name] / 10.0**power for name, power in powers.items()})
    # Where the unit changed for good, the day of the change says more than all the days before it.
    named = changed if changed.sum() <= _CURRENT or not steps.any() else steps != 0
    return mended.assign(adjusted=_adjusted_in_unit(mended)), days(bars[named])


def _adjusted_in_unit(bars: pd.DataFrame) -> pd.Series:
    """The adjusted close may or may not have shared the closes' error."""
    steps = _unit_steps((_logs(bars["adjusted"]) - _logs(bars["close"])).ffill().diff())
    return pd.Series(bars["adjusted"] / 10.0 ** steps.cumsum())


def _without_unsound_adjusted(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """Dividends that are subtracted, not scaled, take adjusted prices towards zero and through it.
    Their ratio to the close then moves every day, where a sound one steps a few times a year."""
    ratio = (bars["adjusted"] / bars["close"]).where(bars["close"] > 0).dropna()
    restless = (ratio.pct_change().abs() > 0.005).rolling(20).mean() > 0.5
    unsound = ratio.index[(ratio <= 0) if (ratio <= 0).any() else restless]
    if unsound.empty:
        return bars, []
    return bars.assign(adjusted=np.nan), sorted({unsound[0].date(), unsound[-1].date()})


def _consistent(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date], list[date]]:
    """Where a close and its range disagree, the one nearer the close before is believed."""
    opening, high, low, close = (_logs(bars[name]) for name in PRICES)
    before = close.shift()
    outside = pd.Series(np.fmax(close - high, low - close))
    # Some files adjust only the close, so that it lies outside its range day after day.
    apart = (outside > _OUTSIDE) & ~(outside.rolling(11, 1, center=True).median() > 0)
    middle = pd.concat([opening, high, low], axis="columns", sort=False).median(axis="columns")
    bad_close = apart & ((close - before).abs() > (middle - before).abs() + _OUTSIDE)

    bad_range = apart & ~bad_close
    for price in (opening, high, low):
        bad_range |= ((price - close).abs() > _FAR) & ((price - before).abs() > _FAR) & ~bad_close
    bad_range &= apart | ~(outside > 0)
    mended = bars.copy()
    mended.loc[bad_range, ["open", "high", "low"]] = np.nan
    return mended[~bad_close], days(bars[bad_close]), days(bars[bad_range])


def _suspect_moves(bars: pd.DataFrame, least: float) -> tuple[pd.Series, pd.Series]:
    """Each move in log price, and whether it is huge on a day that shows no other sign of it."""
    restated = comparable(bars, dividends=False)
    move = _logs(restated["close"]).diff()
    spread = _logs(bars["high"]) - _logs(bars["low"])
    # A wrong price makes the turnover wrong, so the shares traded must stand out as well.
    volume, turnover = bars["volume"], bars["volume"] * bars["close"]
    busy = (volume > _WILD_TIMES * usual(volume)) & (turnover > usual(turnover))
    wild = busy | (spread > _WILD_TIMES * usual(spread)) | (spread > move.abs() / 2)
    blind = ~(spread > 0) & volume.isna()
    bar = np.fmax(_SPIKE_TIMES * usual(move.abs()), np.where(blind, _LEAST_BLIND_SPIKE, 0))
    return move, ~wild & (move.abs() > np.fmax(bar, least))


def _spikes(bars: pd.DataFrame) -> pd.Series:
    """A bar or a few that leap away on a calm day, and leap back again."""
    move, suspect = _suspect_moves(bars, _LEAST_SPIKE)
    moves, spikes = move.to_numpy(), np.zeros(len(bars), dtype=bool)
    resume = 0
    for start in np.flatnonzero(suspect).tolist():
        for end in range(start + 1, min(start + _LONGEST_SPIKE + 1, len(bars))):
            if start > resume and abs(moves[start] + moves[end]) < abs(moves[start]) / 4:
                spikes[start:end], resume = True, end
    return pd.Series(spikes, bars.index)


def _stray_last_bar(bars: pd.DataFrame) -> list[date]:
    """The last bar has no later one to expose it, so only a leap beyond all news does."""
    recent = bars.tail(70)
    return days(recent.tail(1)) if _suspect_moves(recent, _LEAST_LAST_SPIKE)[1].iloc[-1] else []


def _with_splits(bars: pd.DataFrame, ticker: str) -> tuple[pd.DataFrame, list[date]]:
    """Puts into the adjusted close the splits that it has missed, or that it is not there for."""
    if not can_split(ticker):
        return bars, []
    vouched = bool(bars["adjusted"].notna().any())
    restated = comparable(bars, dividends=False)
    restated["volume"] = bars["volume"] * bars["close"] / restated["close"]
    ratios = split_ratios(restated, calendar_name(ticker), vouched)
    if (ratios == 1).all():
        return bars, []
    share = (bars["adjusted"] / bars["close"]).ffill().fillna(1.0) if vouched else 1.0
    return bars.assign(adjusted=bars["close"] * share * ratios.cumprod()), days(bars[ratios != 1])
