"""Hands out each ticker's bars, from a folder or from Yahoo, getting each at most once."""

from datetime import UTC, date, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from report.config.market import MarketOptions
from report.config.reading import ReadOptions
from report.errors import ReportError
from report.market.prices.bars import days
from report.market.prices.folder import price_file, read_bars
from report.market.prices.sessions import DAY, cache_folder
from report.market.prices.store import Store
from report.market.prices.timing import WARM_UP, Calendars, history_start

if TYPE_CHECKING:
    from report.market.prices.yahoo import Yahoo


class Prices:
    def __init__(self, calendars: Calendars, now: datetime, stored_from: date | None = None):
        """With `stored_from`, Yahoo's bars are kept in the store, back to that date."""
        self._calendars = calendars
        self._now = now
        self._stored_from = stored_from
        self._got: dict[tuple[str, Path | None], pd.DataFrame | ReportError] = {}
        self.failures: dict[str, ReportError] = {}
        """Why a ticker's stored bars could not be brought up to date."""

    def bars(self, ticker: str, options: MarketOptions, reading: ReadOptions) -> pd.DataFrame:
        key = (ticker, options.prices)
        if key not in self._got:
            try:
                if options.prices:
                    self._got[key] = self._read(options.prices, ticker, options, reading)
                else:
                    self._got[key] = self._download(ticker, options)
            except ReportError as error:
                self._got[key] = error
        if isinstance(got := self._got[key], ReportError):
            raise got
        return got

    def _read(
        self, folder: Path, ticker: str, options: MarketOptions, reading: ReadOptions
    ) -> pd.DataFrame:
        """A file that was saved during a session ends on an unfinished bar, whenever it is read."""
        calendar = partial(self._calendars.of, ticker, options, self._now)
        bars = read_bars(folder, ticker, reading, calendar)
        saved = datetime.fromtimestamp(price_file(folder, ticker).stat().st_mtime, UTC)
        (last,) = days(bars.tail(1))
        if abs(saved.date() - last) > DAY:  # spares loading a calendar
            return bars
        exchange = calendar()
        unfinished = exchange.open(last) <= saved < exchange.close(last)
        return bars.iloc[:-1] if unfinished and len(bars) > 1 else bars

    @cached_property
    def _yahoo(self) -> "Yahoo":
        from report.market.prices.yahoo import Yahoo

        return Yahoo()

    def _download(self, ticker: str, options: MarketOptions) -> pd.DataFrame:
        now = self._now
        if self._stored_from is None:
            start = history_start(options, min(options.end or date.max, now.date()))
            return self._yahoo.fetch(ticker, start - WARM_UP, now)
        store = Store(options.store or cache_folder() / "prices.sqlite")
        exchange = self._calendars.of(ticker, options, now)
        bars, failure = store.refresh(
            ticker,
            self._stored_from - WARM_UP,
            exchange,
            exchange.last_final_day(now),
            lambda start: self._yahoo.fetch(ticker, start, now),
        )
        if failure:
            self.failures[ticker] = failure
        return bars
