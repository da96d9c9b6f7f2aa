"""Makes a market question's table from each ticker's bars."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd

from report.config import Config
from report.config.market import MarketOptions
from report.dataset import Dataset
from report.errors import ReportError, UserError
from report.market.alignment import align
from report.market.prices.bars import until
from report.market.prices.listing import Listing
from report.market.prices.prices import Prices
from report.market.prices.sessions import ALWAYS_OPEN
from report.market.prices.timing import WARM_UP, Calendars, history_start
from report.market.questions import question
from report.results.market import Market
from report.results.source import Source

TIME = "Date"
_FEWEST_ROWS = 40
"""Fewer leave too few unseen errors to place a 90% interval."""


@dataclass(frozen=True)
class MarketTable:
    """The dataset for the pipeline, and what it takes to turn its answer into a forecast."""

    dataset: Dataset
    target: str
    market: Market
    session: date
    """The one to forecast."""
    moves: pd.DataFrame
    """`Posed.moves` for each row of the dataset."""
    volatility: float
    """As known for the session to forecast."""


def load_table(config: Config, now: datetime) -> MarketTable:
    options = config.market
    assert options is not None
    if options.targets:
        raise UserError("This config holds a watch-list. Run it with featreport daily.")
    calendars = Calendars()
    prices = Prices(calendars, now)
    bars = {ticker: prices.bars(ticker, options, config.read) for ticker in options.symbols}
    if options.prices:
        # Old files are studied as of their last bar, so the calendars must reach back to it.
        calendars = Calendars(oldest=bars[options.target].index[-1].date())
    return build_table(options, bars, calendars, now)


def build_table(
    options: MarketOptions, bars: Mapping[str, pd.DataFrame], calendars: Calendars, now: datetime
) -> MarketTable:
    """Later bars may be present: nothing that was not final at `now` has any effect."""
    start, (target, *sides) = _listings(options, bars, calendars, now)
    if (close := target.bars["close"].iloc[-1]) <= 0:
        raise ReportError(
            f"{target.ticker} closed at {close:g} on {target.last}, and a return needs a "
            "positive price. Forecasts resume after a positive close."
        )
    aligned = align(target, sides, options, now)
    posed = question(options.predict).pose(aligned, options)

    moves = posed.moves
    rows = moves["change"].notna() & moves["volatility"].notna()
    rows &= moves.index >= pd.Timestamp(start)
    if rows.sum() < _FEWEST_ROWS:
        raise UserError(
            f"{target.ticker} has {rows.sum()} usable sessions from {start}, and a report needs "
            f"{_FEWEST_ROWS}. Choose an earlier --start, or give more prices."
        )
    dates = posed.dates.dt.as_unit("us").rename(TIME)
    frame = pd.concat([dates, posed.features, posed.target], axis=1)[rows].reset_index(drop=True)
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    return MarketTable(
        dataset=Dataset(
            frame,
            Source(name=target.ticker, sha256=digest),
            horizon=options.horizon,
            target_is_change=posed.target_is_change,
            upcoming=posed.features.tail(1).reset_index(drop=True),
        ),
        target=str(posed.target.name),
        market=Market(
            ticker=target.ticker,
            when=aligned.when,
            issued=target.exchange.local(min(aligned.cutoffs[target.ticker][-1], now)),
            predict=options.predict,
            horizon=options.horizon,
            columns=posed.columns,
            quotes=[listing.quote() for listing in aligned.listings],
            notices=aligned.notices,
        ),
        session=target.exchange.after(target.last, options.horizon),
        moves=moves[rows].reset_index(drop=True),
        volatility=float(moves["volatility"].iloc[-1]),
    )


def _listings(
    options: MarketOptions, bars: Mapping[str, pd.DataFrame], calendars: Calendars, now: datetime
) -> tuple[date, list[Listing]]:
    """The history's first day, and each ticker's final bars from a little before it."""
    listings = []
    for ticker in options.symbols:
        exchange = calendars.of(ticker, options, now)
        if _trades_every_day(until(bars[ticker], now.date())):
            exchange = ALWAYS_OPEN
        last = min(exchange.last_final_day(now), options.end or date.max)
        listings.append(Listing(ticker, exchange, bars[ticker]).until(last))
        listings[-1].require_daily()
    start = history_start(options, listings[0].last_given)
    return start, [listing.since(start - WARM_UP) for listing in listings]


def _trades_every_day(bars: pd.DataFrame) -> bool:
    """A coin in BTC.csv would pass for a New York share, whose day ends hours before its own."""
    weekend = pd.DatetimeIndex(bars.index).day_of_week >= 5
    return bool(weekend.sum() > 0.25 * len(weekend))
