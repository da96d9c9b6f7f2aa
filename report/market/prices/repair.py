"""Mends or sets aside the bars that cannot be right, and says which they were."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from report.market.prices.activity import WILD, Activity, logs, usual
from report.market.prices.bars import PRICES, comparable, days
from report.market.prices.splits import split_ratios
from report.market.prices.symbols import calendar_name, can_split
from report.market.prices.units import in_one_unit
from report.results.market import RepairCode

_OUTSIDE = np.log(1.2)
"""Settlement prices and rounding put a close a little outside its bar's range, but not this far."""
_FAR = np.log(3)
"""No day's open, high or low lies this far from both that day's close and the one before."""
_LEAP_TIMES, _LEAST_LEAP = 10, np.log(1.25)
"""A leap is this many usual moves, and in any case this large."""
_LEAST_LAST_LEAP = np.log(4)
"""The last bar has no later one to expose it, so only a leap beyond all news does."""
_LONGEST_SPIKE = 3


@dataclass(frozen=True)
class Repaired:
    bars: pd.DataFrame
    repairs: dict[RepairCode, list[date]]


def repair(bars: pd.DataFrame, ticker: str) -> Repaired:
    """`bars` must hold only what was final at the time, since a later bar can expose an error."""
    bars, other_unit = in_one_unit(bars)
    bars, unsound = _without_unsound_adjusted(bars)
    bars, bad_closes = _without_closes_outside_their_range(bars)
    bars, bad_ranges = _without_impossible_ranges(bars)
    bars, spikes = _without_spikes(bars)
    bars, slipped = _without_slipped_last_bar(bars)
    bars, splits = _with_splits(bars, ticker)
    bars, stray = _without_stray_last_bar(bars)
    repairs: dict[RepairCode, list[date]] = {
        "unit": other_unit,
        "bad_adjusted": unsound,
        "bad_bar": sorted(bad_closes + spikes + slipped + stray),
        "bad_range": bad_ranges,
        "split": splits,
    }
    return Repaired(bars, repairs)


def _without_unsound_adjusted(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """Dividends that are subtracted, not scaled, take adjusted prices towards zero and through it.
    Their ratio to the close then moves every day, where a sound one steps a few times a year."""
    ratio = (bars["adjusted"] / bars["close"]).where(bars["close"] > 0).dropna()
    restless = (ratio.pct_change().abs() > 0.005).rolling(20).mean() > 0.5
    unsound = ratio.index[(ratio <= 0) if (ratio <= 0).any() else restless]
    if unsound.empty:
        return bars, []
    # Only the splits are kept: the steps that take a leap of the close all but wholly away.
    step, move = logs(ratio).diff().reindex(bars.index), logs(bars["close"]).diff()
    splits = step.where((move.abs() > _LEAST_LEAP) & ((move + step).abs() < move.abs() / 4), 0.0)
    adjusted = bars["close"] * np.exp(splits.cumsum())
    return bars.assign(adjusted=adjusted), sorted({unsound[0].date(), unsound[-1].date()})


def _is_outside_range(bars: pd.DataFrame) -> pd.Series:
    _, high, low, close = (logs(bars[name]) for name in PRICES)
    distance = pd.Series(np.fmax(close - high, low - close))
    # Some files adjust only the close, so that it lies outside its range day after day.
    always = distance.rolling(11, 1, center=True).median() > 0
    return pd.Series((distance > _OUTSIDE) & ~always)


def _without_closes_outside_their_range(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """Where a close and its range disagree, the one nearer the close before is believed."""
    close, others = logs(bars["close"]), logs(bars[["open", "high", "low"]].median(axis="columns"))
    further = (close - close.shift()).abs() > (others - close.shift()).abs() + _OUTSIDE
    wrong = _is_outside_range(bars) & further
    return bars[~wrong], days(bars[wrong])


def _without_impossible_ranges(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    close, names = logs(bars["close"]), ["open", "high", "low"]
    wrong, holds_close = _is_outside_range(bars), bars["close"].between(bars["low"], bars["high"])
    for price in (logs(bars[name]) for name in names):
        wrong |= (
            holds_close & ((price - close).abs() > _FAR) & ((price - close.shift()).abs() > _FAR)
        )
    return bars.assign(**{name: bars[name].mask(wrong) for name in names}), days(bars[wrong])


def _calm_leaps(bars: pd.DataFrame) -> pd.Series:
    """Each move in log price that is huge on a day with no other sign of it; else NaN."""
    move, day = _moves(bars), Activity.of(bars)
    traded_through = day.spread > move.abs() / 2
    eventful = (day.shares > WILD) | (day.range > WILD) | traded_through
    return move.where(
        ~eventful & (move.abs() > np.fmax(_LEAP_TIMES * usual(move.abs()), _LEAST_LEAP))
    )


def _moves(bars: pd.DataFrame) -> pd.Series:
    return logs(comparable(bars, dividends=False)["close"]).diff()


def _without_spikes(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """A bar or a few that leap away on a calm day, and leap back again."""
    starts = np.flatnonzero(_calm_leaps(bars).notna()).tolist()
    if not starts:
        return bars, []
    moves, spikes, last_end = _moves(bars).to_numpy(), np.zeros(len(bars), dtype=bool), 0
    for start in starts:
        for end in range(start + 1, min(start + _LONGEST_SPIKE + 1, len(bars))):
            if start > last_end and abs(moves[start] + moves[end]) < abs(moves[start]) / 5:
                spikes[start:end], last_end = True, end
    return bars[~spikes], days(bars[spikes])


def _without_slipped_last_bar(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    """Ten times off on the usual volume is a slipped decimal point sooner than a split."""
    recent = bars.tail(70)
    if not abs(abs(logs(recent["close"]).diff().iloc[-1]) - np.log(10)) < _OUTSIDE:
        return bars, []
    slipped = 1 / WILD < Activity.of(recent).shares.iloc[-1] < WILD
    return _without_stray_last_bar(bars) if slipped else (bars, [])


def _without_stray_last_bar(bars: pd.DataFrame) -> tuple[pd.DataFrame, list[date]]:
    recent = bars.tail(70)
    if abs(logs(recent["close"]).diff().iloc[-1]) > _LEAST_LAST_LEAP and (
        abs(_calm_leaps(recent).iloc[-1]) > _LEAST_LAST_LEAP
    ):
        return bars.iloc[:-1], days(bars.tail(1))
    return bars, []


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
