"""Whether a report is due, from the clock and the calendar alone."""

from datetime import date, datetime

from report.config.market import MarketOptions
from report.market.prices.sessions import Exchange
from report.market.prices.timing import Timing


def due_session(options: MarketOptions, exchange: Exchange, now: datetime) -> date | str:
    """The session to forecast now, or the reason that there is none."""
    last = exchange.latest(exchange.last_final_day(now))
    upcoming, today = exchange.after(last), exchange.local(now).date()
    if exchange.close(upcoming) <= now:
        final = exchange.local(exchange.final(upcoming))
        return f"the close of {upcoming} is not final until {final:%H:%M %Z}"
    if Timing.at(now, exchange, options.when, last).when == "before-open" and today < upcoming:
        if exchange.is_session(today):
            return f"the before-open report for {upcoming} is made on that day"
        why = "a holiday" if today.weekday() in exchange.weekdays else "the weekend"
        return f"the market is closed on {today} for {why}; the next session is {upcoming}"
    return exchange.after(last, options.horizon)
