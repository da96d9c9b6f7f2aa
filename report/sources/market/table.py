"""Makes the `Dataset` of a market report from each ticker's bars."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, time
from itertools import pairwise

import numpy as np
import pandas as pd

from report.config.market import MarketOptions
from report.dataset import Dataset, Quoted
from report.errors import ReportError, UserError
from report.results.market import Market, Notice
from report.results.source import Source
from report.sources.market.bars import comparable, days, until
from report.sources.market.features import moves_after, ticker_features
from report.sources.market.levels import filled_levels
from report.sources.market.quotes import Listing, lateness, quote, recent_splits, unlisted_closure
from report.sources.market.sessions import DAY
from report.sources.market.timing import WARM_UP, Calendars, Timing, history_start

TIME = "Date"
_FEWEST_ROWS = 60


def build_dataset(
    options: MarketOptions, bars: Mapping[str, pd.DataFrame], calendars: Calendars, now: datetime
) -> Dataset:
    """Later bars may be present: nothing that was not final at `now` has any effect."""
    known_until, sides = {}, {}
    for ticker in options.symbols:
        exchange = calendars.of(ticker, options, now)
        known_until[ticker] = min(exchange.last_final_day(now), options.end or date.max)
        sides[ticker] = _cut(Listing(ticker, exchange, bars[ticker]), known_until[ticker])
    target = sides.pop(options.target)
    start = history_start(options, target.last)
    target = replace(target, bars=target.bars.loc[pd.Timestamp(start - WARM_UP) :])

    notices = list(recent_splits(target))
    closed = target.last
    if target.last < (expected := target.exchange.latest(known_until[target.ticker])):
        if unlisted_closure(target, sides, expected):
            closed = expected
            notices.append(Notice(code="closure", ticker=target.ticker, session=expected))
        elif not options.end or options.end >= target.exchange.last_final_day(now):
            notices.append(Notice(code="stale", ticker=target.ticker, session=target.last))

    timing = Timing.at(now, target.exchange, options.when, closed)
    sessions = [*days(target.bars), target.exchange.after(closed)]
    cutoffs = [timing.cutoff(*pair) for pair in pairwise(sessions)]
    skipped = np.array([target.exchange.after(day) < then for day, then in pairwise(sessions)])
    if _other_calendar(target, skipped):
        # The hours are unknown too, so only bars of earlier dates are surely known in time.
        midnights = [datetime.combine(day, time(), UTC) for day in sessions[1:]]
        side_cutoffs = list(map(min, cutoffs, midnights))
        skipped[:] = False
        notices.append(Notice(code="calendar", ticker=target.ticker, session=target.last))
    else:
        side_cutoffs = cutoffs
    for ticker, side in sides.items():
        if side.exchange.name == target.exchange.name:
            final = target.last if closed == target.last else closed - DAY
            sides[ticker] = side = _cut(side, final)
            notices += lateness(side, final, target.exchange.final(final))
        else:
            sides[ticker] = side = _cut(side, side.exchange.last_final_day(side_cutoffs[-1]))
            notices += lateness(side, known_until[ticker], side_cutoffs[-1])

    listings = [target, *sides.values()]
    if options.predict == "level":
        features, moves = _levels(listings, options)
    else:
        parts = [
            ticker_features(
                comparable(one.bars, dividends=True),
                one.exchange,
                cutoffs if one.exchange.name == target.exchange.name else side_cutoffs,
                options.lags,
            ).add_prefix(f"{options.label(one.ticker)} ")
            for one in listings
        ]
        features = pd.concat(parts, axis="columns").set_index(target.bars.index)
        moves = moves_after(comparable(target.bars, dividends=True), options.horizon)
        # Across a missing bar, the features would have seen part of the move they forecast.
        moves["change"] = moves["change"].mask(skipped)
    if target.bars["close"].iloc[-1] <= 0:
        raise ReportError(
            f"{target.ticker} closed at {target.bars['close'].iloc[-1]:g} on {target.last}, "
            "and a return needs a positive price. Forecasts resume after a positive close."
        )

    frame, name, rows = _with_target(features, moves, options, start)
    market = Market(
        ticker=target.ticker,
        when=timing.when,
        issued=target.exchange.local(min(cutoffs[-1], now)),
        predict=options.predict,
        horizon=options.horizon,
        quotes=[quote(listing) for listing in listings],
        notices=notices,
    )
    quoted = Quoted(
        market=market,
        target=name,
        time=TIME,
        upcoming=features.tail(1).reset_index(drop=True),
        session=target.exchange.after(closed, options.horizon),
        moves=moves[rows].reset_index(drop=True),
        volatility=float(moves["volatility"].iloc[-1]),
        horizon=options.horizon,
        returns=options.predict != "level",
    )
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    return Dataset(frame, Source(name=target.ticker, sha256=digest), quoted)


def _cut(listing: Listing, last: date) -> Listing:
    bars = until(listing.bars, last)
    if bars.empty:
        raise UserError(f"{listing.ticker} has no prices up to {last}. Check the dates.")
    return replace(listing, bars=bars)


def _other_calendar(target: Listing, skipped: np.ndarray) -> bool:
    """Whether the bars miss many sessions and also fall on holidays, as another country's do."""
    on_holidays = sum(not target.exchange.is_session(day) for day in days(target.bars))
    return bool(skipped.mean() > 0.01 and on_holidays > 0.005 * len(skipped))


def _levels(listings: list[Listing], options: MarketOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    target = listings[0]
    levels = filled_levels({one.ticker: until(one.bars, target.last) for one in listings}, options)
    close = levels.pop(f"{options.label(target.ticker)}_c")
    moves = moves_after(target.bars.reindex(levels.index).assign(close=close), horizon=1)
    return levels, moves


def _with_target(
    features: pd.DataFrame, moves: pd.DataFrame, options: MarketOptions, start: date
) -> tuple[pd.DataFrame, str, pd.Series]:
    """The frame, the name of its target, and which of the given rows it holds."""
    label, horizon = options.label(options.target), options.horizon
    span = "next" if horizon == 1 else f"{horizon}-session"
    name, time = f"{label} {span} {options.predict}", moves.index.to_series().shift(-horizon)
    outcome: pd.Series = moves["change"]
    if options.predict == "direction":
        outcome = (outcome > 0).map({False: "not up", True: "up"}).astype("category")
    elif options.predict == "level":
        name, time, outcome = f"{label}_next", moves.index.to_series(), moves["base"].shift(-1)

    rows = moves["change"].notna() & moves["volatility"].notna()
    rows &= moves.index >= pd.Timestamp(start)
    if rows.sum() < _FEWEST_ROWS:
        raise UserError(
            f"{options.target} has {rows.sum()} usable sessions from {start}, and a report needs "
            f"{_FEWEST_ROWS}. Choose an earlier --start, or give more prices."
        )
    frame = pd.concat([time.dt.as_unit("us").rename(TIME), features, outcome.rename(name)], axis=1)
    return frame[rows].reset_index(drop=True), name, rows
