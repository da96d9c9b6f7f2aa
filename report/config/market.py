"""`[market]`: which prices to study, and when the report is issued."""

from report.config.section import Location, Section, Words


class MarketOptions(Section):
    target: str
    tickers: Words = ()
    prices: Location | None = None
