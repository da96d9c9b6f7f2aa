"""One ticker's final bars, with the exchange that they come from."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import pandas as pd

from report.errors import UserError
from report.results.market import Notice, NoticeCode, Quote
from report.sources.market.bars import comparable, days, percent_change, until
from report.sources.market.sessions import Exchange

_RECENT = 60


@dataclass(frozen=True)
class Listing:
    ticker: str
    exchange: Exchange
    bars: pd.DataFrame
    known_until: date = date.max

    @property
    def last(self) -> date:
        return days(self.bars.tail(1))[0]

    def until(self, day: date) -> Self:
        bars = until(self.bars, day)
        if bars.empty:
            raise UserError(f"{self.ticker} has no prices up to {day}. Check the dates.")
        return replace(self, bars=bars, known_until=min(day, self.known_until))

    def since(self, day: date) -> Self:
        """The last bar is always kept, so that a ticker that stopped long ago can be named."""
        return replace(self, bars=self.bars.loc[pd.Timestamp(min(day, self.last)) :])

    def notice(self, code: NoticeCode, session: date | None = None) -> Notice:
        return Notice(code=code, ticker=self.ticker, session=session or self.last)

    def quote(self) -> Quote:
        close = comparable(self.bars.tail(_RECENT), dividends=False)["close"]
        return Quote(
            ticker=self.ticker,
            exchange=self.exchange.name,
            session=self.last,
            close=close.iloc[-1],
            change=percent_change(close, close.shift()).iloc[-1],
            course=(close / close.abs().max()).round(4).tolist(),
        )

    def recent_splits(self) -> list[date]:
        """Splits that the closes as given still show, and that are taken out."""
        bars = self.bars.tail(_RECENT)
        factor = comparable(bars, dividends=False)["close"] / bars["close"]
        return days(bars[factor.pct_change().abs() > 0.1])
