"""Makes the `Dataset` of a market report from each ticker's bars."""

import hashlib
from collections.abc import Mapping
from datetime import date, datetime

import pandas as pd

from report.config.market import MarketOptions
from report.dataset import Dataset, Quoted
from report.errors import ReportError, UserError
from report.results.market import Market
from report.results.source import Source
from report.sources.market.alignment import align
from report.sources.market.bars import until
from report.sources.market.features import returns_table
from report.sources.market.levels import levels_table
from report.sources.market.listing import Listing
from report.sources.market.sessions import ALWAYS_OPEN
from report.sources.market.timing import WARM_UP, Calendars, history_start

TIME = "Date"
_FEWEST_ROWS = 40


def build_dataset(
    options: MarketOptions, bars: Mapping[str, pd.DataFrame], calendars: Calendars, now: datetime
) -> Dataset:
    """Later bars may be present: nothing that was not final at `now` has any effect."""
    listings = []
    for ticker in options.symbols:
        exchange = calendars.of(ticker, options, now)
        if _trades_every_day(until(bars[ticker], now.date())):
            exchange = ALWAYS_OPEN
        last = min(exchange.last_final_day(now), options.end or date.max)
        listings.append(Listing(ticker, exchange, bars[ticker]).until(last))
    start = history_start(options, listings[0].last_given)
    target, *sides = (listing.since(start - WARM_UP) for listing in listings)
    for listing in (target, *sides):
        listing.require_daily()
    if (close := target.bars["close"].iloc[-1]) <= 0:
        raise ReportError(
            f"{target.ticker} closed at {close:g} on {target.last}, and a return needs a "
            "positive price. Forecasts resume after a positive close."
        )

    aligned = align(target, sides, options, now)
    tabulate = levels_table if options.predict == "level" else returns_table
    features, moves = tabulate(aligned, options)
    name, time, outcome = _outcome(moves, options)
    rows = moves["change"].notna() & moves["volatility"].notna()
    rows &= moves.index >= pd.Timestamp(start)
    if rows.sum() < _FEWEST_ROWS:
        raise UserError(
            f"{target.ticker} has {rows.sum()} usable sessions from {start}, and a report needs "
            f"{_FEWEST_ROWS}. Choose an earlier --start, or give more prices."
        )
    frame = pd.concat([time.dt.as_unit("us").rename(TIME), features, outcome.rename(name)], axis=1)
    frame = frame[rows].reset_index(drop=True)

    market = Market(
        ticker=target.ticker,
        when=aligned.when,
        issued=target.exchange.local(min(aligned.cutoffs[target.ticker][-1], now)),
        predict=options.predict,
        horizon=options.horizon,
        quotes=[listing.quote() for listing in aligned.listings],
        notices=aligned.notices,
    )
    quoted = Quoted(
        market=market,
        target=name,
        time=TIME,
        upcoming=features.tail(1).reset_index(drop=True),
        session=target.exchange.after(target.last, options.horizon),
        moves=moves[rows].reset_index(drop=True),
        volatility=float(moves["volatility"].iloc[-1]),
        horizon=options.horizon,
        returns=options.predict != "level",
    )
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    return Dataset(frame, Source(name=target.ticker, sha256=digest), quoted)


def _trades_every_day(bars: pd.DataFrame) -> bool:
    """A coin in BTC.csv would pass for a New York share, whose day ends hours before its own."""
    weekend = pd.DatetimeIndex(bars.index).day_of_week >= 5
    return bool(weekend.sum() > 0.25 * len(weekend))


def _outcome(moves: pd.DataFrame, options: MarketOptions) -> tuple[str, pd.Series, pd.Series]:
    """The target's name, each row's date, and the target."""
    label, dates = options.label(options.target), moves.index.to_series()
    if options.predict == "level":
        return f"{label}_next", dates, moves["base"].shift(-1)
    span = "next" if options.horizon == 1 else f"{options.horizon}-session"
    outcome = moves["change"]
    if options.predict == "direction":
        outcome = (outcome > 0).map({False: "not up", True: "up"}).astype("category")
    return f"{label} {span} {options.predict}", dates.shift(-options.horizon), outcome
