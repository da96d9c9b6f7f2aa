"""The moment a report is issued, and the same moment before every earlier session."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from report.config.market import MarketOptions
from report.market.prices.sessions import Exchange, load_exchange
from report.market.prices.symbols import calendar_name
from report.results.market import When

LEAD = timedelta(hours=1)
"""A before-open report takes no bar that becomes final later than this before the open."""
WARM_UP = timedelta(days=120)
"""Bars before the start that the first rows' lags, usual volume and volatility look back on."""


def history_start(options: MarketOptions, last: date) -> date:
    return options.start or last - timedelta(days=round(365.25 * options.years))


class Calendars:
    """Loads each exchange once, however many tickers and reports share it."""

    def __init__(self, oldest: date = date.max) -> None:
        """`oldest` is the earliest day on which a history ends, if that is not today."""
        self._oldest = oldest
        self._loaded: dict[tuple[str, int, int], Exchange] = {}

    def of(self, ticker: str, options: MarketOptions, now: datetime) -> Exchange:
        last = min(options.end or date.max, now.date())
        name = options.exchanges.get(ticker) or calendar_name(ticker)
        first = history_start(options, min(last, self._oldest))
        key = (name, min(first, last).year - 1, last.year + 1)
        if key not in self._loaded:
            self._loaded[key] = load_exchange(*key)
        exchange = self._loaded[key]
        home = options.exchanges.get(options.target) or calendar_name(options.target)
        if options.closed and name == home:
            return exchange.model_copy(update={"holidays": exchange.holidays | {*options.closed}})
        return exchange


@dataclass(frozen=True)
class Timing:
    exchange: Exchange
    when: When
    lead: timedelta = LEAD

    @classmethod
    def at(cls, now: datetime, exchange: Exchange, when: When | None, last: date) -> Self:
        """For a report issued at `now`, when `last` is the last session that has closed."""
        today = exchange.local(now).date()
        when = when or ("after-close" if today <= last else "before-open")
        if today == exchange.after(last):
            # Issued earlier in the day than usual, it must learn from equally early reports.
            return cls(exchange, when, max(LEAD, exchange.open(today) - now))
        return cls(exchange, when)

    def cutoff(self, last: date, session: date) -> datetime:
        """Bars that are final by this moment may be used to forecast `session`."""
        closed = self.exchange.final(last)
        if self.when == "after-close":
            return closed
        return max(closed, self.exchange.open(session) - self.lead)
