"""Market prices as a table to analyse. A daily run with nothing due must not load pandas."""

from datetime import datetime
from typing import TYPE_CHECKING

from report.config import Config
from report.errors import UserError

if TYPE_CHECKING:
    from report.dataset import Dataset


def market_dataset(config: Config, now: datetime) -> "Dataset":
    from report.sources.market.prices import Prices
    from report.sources.market.table import build_dataset
    from report.sources.market.timing import Calendars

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
    return build_dataset(options, bars, calendars, now)
