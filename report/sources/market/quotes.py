"""Each ticker's last final bar, and whether it is as recent as it should be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime

import pandas as pd

from report.results.market import Notice, Quote
from report.sources.market.bars import comparable, days, percent_change
from report.sources.market.sessions import Exchange

_COURSE = 60


@dataclass(frozen=True)
class Listing:
    ticker: str
    exchange: Exchange
    bars: pd.DataFrame

    @property
    def last(self) -> date:
        return days(self.bars.tail(1))[0]


def quote(listing: Listing) -> Quote:
    close = comparable(listing.bars.tail(_COURSE), dividends=False)["close"]
    return Quote(
        ticker=listing.ticker,
        exchange=listing.exchange.name,
        session=listing.last,
        close=close.iloc[-1],
        change=percent_change(close, close.shift()).iloc[-1],
        course=(close / close.abs().max()).round(4).tolist(),
    )


def unlisted_closure(target: Listing, sides: Mapping[str, Listing], expected: date) -> bool:
    """Whether the one session that the target lacks was a closure rather than late data.

    It was if the other tickers of that exchange lack it too, while another exchange's has it.
    """
    peers = [side for side in sides.values() if side.exchange.name == target.exchange.name]
    return (
        target.exchange.after(target.last) == expected
        and {peer.last for peer in peers} == {target.last}
        and any(side.last >= expected for side in sides.values())
    )


def lateness(side: Listing, known_until: date, cutoff: datetime) -> Iterator[Notice]:
    """A bar that earlier rows would have had is either overdue, or cannot be had yet."""
    exchange = side.exchange
    wanted = exchange.latest(exchange.last_final_day(cutoff))
    if side.last < exchange.latest(min(wanted, known_until)):
        yield Notice(code="lagging", ticker=side.ticker, session=side.last)
    elif side.last < wanted:
        yield Notice(code="pending", ticker=side.ticker, session=side.last)


def recent_splits(listing: Listing) -> Iterator[Notice]:
    """Splits that the closes as given still show, and that were taken out."""
    bars = listing.bars.tail(_COURSE)
    factor = comparable(bars, dividends=False)["close"] / bars["close"]
    for day in days(bars[factor.pct_change().abs() > 0.1]):
        yield Notice(code="split", ticker=listing.ticker, session=day)
