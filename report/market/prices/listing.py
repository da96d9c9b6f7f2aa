"""One ticker's final bars, with the exchange that they come from."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import pandas as pd

from report.errors import UserError
from report.market.prices.bars import comparable, days, percent_change, until
from report.market.prices.repair import Repaired, repair
from report.market.prices.sessions import Exchange
from report.results.market import Notice, NoticeCode, Quote

_RECENT = 60


@dataclass(frozen=True)
class Listing:
    ticker: str
    exchange: Exchange
    given: pd.DataFrame
    """The bars as the file or Yahoo has them."""
    known_until: date = date.max

    @cached_property
    def _repaired(self) -> Repaired:
        return repair(self.given, self.ticker)

    @property
    def bars(self) -> pd.DataFrame:
        return self._repaired.bars

    @property
    def last(self) -> date:
        return days(self.bars.tail(1))[0]

    @property
    def last_given(self) -> date:
        return days(self.given.tail(1))[0]

    def until(self, day: date) -> Self:
        given = until(self.given, day)
        if given.empty:
            raise UserError(f"{self.ticker} has no prices up to {day}. Check the dates.")
        return replace(self, given=given, known_until=min(day, self.known_until))

    def since(self, day: date) -> Self:
        """The last bar is always kept, so that a ticker that stopped long ago can be named."""
        return replace(self, given=self.given.loc[pd.Timestamp(min(day, self.last_given)) :])

    def require_daily(self) -> None:
        """A week's bar would give a week's interval for one day, and is dated before its close."""
        gap = self.given.index[-_RECENT:].to_series().diff().dt.days.median()
        if gap >= 5:
            kind = "weekly" if gap < 10 else "monthly" if 25 < gap < 35 else f"{gap:.0f} days apart"
            raise UserError(f"The bars of {self.ticker} are {kind}. Give its daily prices.")

    def notice(self, code: NoticeCode, session: date | None = None) -> Notice:
        return Notice(code=code, ticker=self.ticker, session=session or self.last)

    def repairs(self) -> list[Notice]:
        """What was done to the bars, and the recent splits that the closes as given still show."""
        repairs = self._repaired.repairs
        repairs = repairs | {"split": sorted({*repairs["split"], *self._recent_splits()})}
        since = days(self.bars.tail(_RECENT))[0]
        return [
            Notice(code=code, ticker=self.ticker, session=day, recent=max(sessions) >= since)
            for code, sessions in repairs.items()
            for day in sessions
        ]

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

    def _recent_splits(self) -> list[date]:
        bars = self.bars.tail(_RECENT)
        factor = comparable(bars, dividends=False)["close"] / bars["close"]
        return days(bars[factor.pct_change().abs() > 0.1])
