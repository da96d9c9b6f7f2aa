"""The table of returns: one row a session, holding only what was final before it."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from report.config.market import MarketOptions
from report.market.alignment import Alignment
from report.market.prices.bars import comparable, days, percent_change
from report.market.prices.sessions import Exchange
from report.results.market import MarketColumn

_FORGOTTEN = pd.Timedelta(days=14)
"""Longer than any holiday: a ticker that has been silent for this long is missing, not flat."""


def returns_table(
    aligned: Alignment, options: MarketOptions
) -> tuple[pd.DataFrame, dict[str, MarketColumn], pd.DataFrame]:
    """The features, what each is, and the target's moves; by the date of its last known bar."""
    restated = [comparable(listing.bars, dividends=True) for listing in aligned.listings]
    features: dict[MarketColumn, pd.Series] = {}
    for listing, bars in zip(aligned.listings, restated, strict=True):
        label, cutoffs = options.label(listing.ticker), aligned.cutoffs[listing.ticker]
        own = _features(bars, listing.exchange, cutoffs)
        features |= {MarketColumn(ticker=label, kind=kind): own[kind] for kind in own}
        for lag in range(1, options.lags + 1):
            features[MarketColumn(ticker=label, kind="return", lag=lag)] = own["return"].shift(lag)
    known = [column for column, values in features.items() if values.notna().any()]

    moves = moves_after(restated[0], options.horizon)
    # Across a missing bar, the features would have seen part of the move that they forecast.
    moves["change"] = moves["change"].mask(np.array(aligned.skipped))
    table = pd.DataFrame({column.name: features[column] for column in known}).set_index(moves.index)
    return table, {column.name: column for column in known}, moves


def _features(
    bars: pd.DataFrame, exchange: Exchange, cutoffs: Sequence[datetime]
) -> dict[str, pd.Series]:
    """One row a cutoff.

    The return runs from the previous cutoff, so each bar is counted once: it is zero over the
    ticker's own holiday, and spans all its bars over the target's.
    """
    close = bars["close"]
    volume = bars["volume"].where(bars["volume"] > 0)
    by_bar = pd.DataFrame(
        {
            "close": close,
            "range": percent_change(bars["high"], bars["low"]),
            "gap": percent_change(bars["open"], close.shift()),
            "volume": np.log(volume / volume.rolling(20, min_periods=5).median().shift()),
            "final": pd.to_datetime([exchange.final(day) for day in days(bars)], utc=True),
        }
    ).reset_index(drop=True)
    moments = pd.Series(pd.to_datetime(list(cutoffs), utc=True))
    latest = by_bar.reindex(by_bar["final"].searchsorted(moments, side="right") - 1)
    latest = latest.reset_index(drop=True)
    latest = latest.where(moments - latest["final"] < _FORGOTTEN)

    features = {"return": percent_change(latest["close"], latest["close"].shift())}
    if (by_bar["range"] > 0).any():  # a fund's four prices are one
        features["range"] = latest["range"]
        features["gap"] = latest["gap"].mask(latest["final"] == latest["final"].shift(), 0.0)
    features["volume"] = latest["volume"]
    return features


def moves_after(bars: pd.DataFrame, horizon: int) -> pd.DataFrame:
    """For each bar: its close, the volatility known by then, and what the price did next."""
    close = bars["close"]
    # In log price, as the interval is: a rise by a factor then counts as much as a fall by it.
    squares = (100 * np.log1p(percent_change(close, close.shift()) / 100)) ** 2
    # A move across a long hole in the bars is the work of many sessions.
    elapsed = bars.index.to_series().diff()
    squares /= (elapsed.dt.days * 5 / 7).where(elapsed > _FORGOTTEN, 1.0)
    # RiskMetrics' decay. The long-run tenth keeps a quiet spell from closing the interval.
    variance = 0.9 * squares.ewm(alpha=0.06).mean() + 0.1 * squares.expanding().mean()
    opens = bars["open"].where(bars["high"] != bars["low"])
    return pd.DataFrame(
        {
            "base": close,
            "change": percent_change(close.shift(-horizon), close),
            "gap": percent_change(opens.shift(-1), close),
            "volatility": np.sqrt(variance.where(variance > 0)),
        }
    )
