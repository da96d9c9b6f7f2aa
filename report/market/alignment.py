"""Decides which bars of which ticker were final before each of the target's sessions."""

from dataclasses import dataclass
from datetime import UTC, datetime, time
from itertools import pairwise

from report.config.market import MarketOptions
from report.market.prices.bars import days
from report.market.prices.listing import Listing
from report.market.prices.symbols import CURRENCIES
from report.market.prices.timing import Timing
from report.results.market import Notice, When


@dataclass(frozen=True)
class Alignment:
    """Each list has one item for each of the target's bars, about the session after it."""

    listings: list[Listing]
    """The target first. None holds a bar that the report may not use."""
    cutoffs: dict[str, list[datetime]]
    skipped: list[bool]
    """Whether that session's bar is missing."""
    when: When
    notices: list[Notice]


def align(
    target: Listing, sides: list[Listing], options: MarketOptions, now: datetime
) -> Alignment:
    exchange = target.exchange
    notices = target.repairs()
    if target.last < exchange.latest(target.known_until):
        notices.append(target.notice("stale"))

    timing = Timing.at(now, exchange, options.when, target.last)
    pairs = list(pairwise([*days(target.bars), exchange.after(target.last)]))
    at_home = abroad = [timing.cutoff(*pair) for pair in pairs]
    skipped = [exchange.after(day) < then for day, then in pairs]
    if _follows_another_calendar(target, skipped):
        # Its hours are then unknown too, and only bars of earlier dates are surely in time.
        midnights = (datetime.combine(then, time(), UTC) for _, then in pairs)
        abroad = list(map(min, at_home, midnights))
        skipped = [False] * len(pairs)
        notices.append(target.notice("calendar"))
    elif _closes_are_opens(target):
        # Each move is then over as the next day begins, and bars of its own day would give it away.
        abroad = [exchange.open(day) for day, _ in pairs]
        notices.append(target.notice("snapshot"))

    listings, cutoffs = [target], {target.ticker: at_home}
    for side in sides:
        if side.exchange.name == exchange.name:
            cutoffs[side.ticker] = [exchange.final(day) for day, _ in pairs]
            wanted = target.last
        else:
            cutoffs[side.ticker] = abroad
            wanted = side.exchange.last_final_day(abroad[-1])
        side = side.until(wanted)
        notices += side.repairs()
        if side.last < side.exchange.latest(side.known_until):
            notices.append(side.notice("lagging"))
        elif side.last < side.exchange.latest(wanted):
            notices.append(side.notice("pending"))
        listings.append(side)
    return Alignment(listings, cutoffs, skipped, timing.when, notices)


def _follows_another_calendar(target: Listing, skipped: list[bool]) -> bool:
    """Whether the bars miss many sessions and also fall on holidays, as another country's do."""
    on_holidays = sum(not target.exchange.is_session(day) for day in days(target.bars))
    return sum(skipped) > 0.01 * len(skipped) and on_holidays > 0.005 * len(skipped)


def _closes_are_opens(target: Listing) -> bool:
    """Yahoo's close of a currency is often the rate at the start of that day."""
    bars = target.bars
    # In true bars, the move from open to close is typically half of the range.
    travelled = (bars["close"] - bars["open"]).abs() / (bars["high"] - bars["low"])
    return target.exchange.name == CURRENCIES and bool(travelled.dropna().median() < 0.15)
