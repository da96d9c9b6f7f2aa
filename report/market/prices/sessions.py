"""When an exchange is expected to trade. This is a hint: the bars decide what did trade.

Building a calendar takes over a second, so the few facts needed are kept in the user's cache.
"""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from platformdirs import user_cache_path
from pydantic import Field, ValidationError

from report.errors import unknown
from report.market.prices.symbols import CURRENCIES, EVERY_DAY, FUTURES, UNKNOWN
from report.results.record import Record

if TYPE_CHECKING:
    from pandas import Timestamp

DAY = timedelta(days=1)
SETTLING = timedelta(minutes=20)
"""A bar is final this long after the close, since free quotes are delayed."""


class Exchange(Record):
    name: str
    zone: str
    opens: timedelta = timedelta(0)
    closes: timedelta = DAY
    """With `opens`: the usual hours, from the session's local midnight."""
    weekdays: frozenset[int] = frozenset(range(5))
    holidays: frozenset[date] = frozenset()
    special_closes: dict[date, timedelta] = Field(default_factory=dict)

    def is_session(self, day: date) -> bool:
        return day.weekday() in self.weekdays and day not in self.holidays

    def open(self, day: date) -> datetime:
        return self._at(day, self.opens)

    def close(self, day: date) -> datetime:
        return self._at(day, self.special_closes.get(day, self.closes))

    def final(self, day: date) -> datetime:
        return self.close(day) + SETTLING

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.zone))

    def after(self, day: date, sessions: int = 1) -> date:
        while sessions:
            day += DAY
            sessions -= self.is_session(day)
        return day

    def last_final_day(self, now: datetime) -> date:
        """The last date whose bar, if there is one, is final."""
        day = self.local(now).date()
        while self.final(day) > now:
            day -= DAY
        return day

    def latest(self, day: date) -> date:
        """The last session on or before `day`."""
        while not self.is_session(day):
            day -= DAY
        return day

    def _at(self, day: date, offset: timedelta) -> datetime:
        return (datetime.combine(day, time(), ZoneInfo(self.zone)) + offset).astimezone(UTC)


ALWAYS_OPEN = Exchange(name=EVERY_DAY, zone="UTC", weekdays=frozenset(range(7)))


def cache_folder() -> Path:
    return user_cache_path("featreport", appauthor=False)


def load_exchange(name: str, first_year: int, last_year: int) -> Exchange:
    if name == EVERY_DAY:
        return ALWAYS_OPEN
    if name == UNKNOWN:
        return Exchange(name=name, zone="UTC")
    if name == CURRENCIES:
        years = range(first_year, last_year + 1)
        quiet = {date(year, *day) for year in years for day in ((1, 1), (12, 25))}
        return Exchange(name=name, zone="Europe/London", holidays=frozenset(quiet))
    if name == FUTURES:
        hours = {"opens": timedelta(hours=-6), "closes": timedelta(hours=17), "special_closes": {}}
        return _cached("XNYS", first_year, last_year).model_copy(update={"name": name, **hours})
    return _cached(name, first_year, last_year)


def _cached(name: str, first_year: int, last_year: int) -> Exchange:
    releases = "-".join(map(version, ("exchange-calendars", "holidays")))
    path = cache_folder() / f"calendar-{name.encode().hex()}-{first_year}-{last_year}-{releases}"
    with suppress(OSError, ValidationError):
        return Exchange.model_validate_json(path.read_bytes())
    exchange = _build(name, first_year, last_year)
    # Without a cache it is only slower. A file that is cut short fails above, and is built again.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(exchange.model_dump_json(), encoding="utf-8")
    return exchange


def _calendar(name: str, start: "Timestamp", end: "Timestamp") -> Any:
    import exchange_calendars
    import pandas as pd

    if name not in (names := exchange_calendars.get_calendar_names(include_aliases=False)):
        raise unknown("exchange", name, [*names, FUTURES, CURRENCIES])
    # A week more on each side, since the first and last days may be holidays.
    start, end = start - 7 * DAY, end + 7 * DAY
    try:
        return exchange_calendars.get_calendar(name, start, end)
    except ValueError:
        # Some calendars cover few years. Beyond them, every weekday is expected to be a session.
        bounds = exchange_calendars.get_calendar(name)
        end = min(end, bounds.bound_max() or end)
        start = max(
            min(start, end - pd.DateOffset(years=1)), bounds.bound_min() or pd.Timestamp.min
        )
        return exchange_calendars.get_calendar(
            name, start, max(end, start + pd.DateOffset(years=1))
        )


def _build(name: str, first_year: int, last_year: int) -> Exchange:
    import holidays
    import pandas as pd

    calendar = _calendar(name, pd.Timestamp(first_year, 1, 1), pd.Timestamp(last_year, 12, 31))

    days = calendar.sessions
    opens, closes = (
        times.dt.tz_convert(calendar.tz).dt.tz_localize(None) - days
        for times in (calendar.opens, calendar.closes)
    )
    usual_close = closes.tail(60).mode()[0]
    weekdays = frozenset(days.day_of_week)
    closed = {
        day.date()
        for day in pd.date_range(days[0], days[-1]).difference(days)
        if day.weekday() in weekdays
    }
    if name == "XKRX":
        # exchange-calendars lacks Korea's newest holidays, such as Constitution Day from 2026.
        closed |= set(holidays.financial_holidays(name, years=range(2026, last_year + 1)))
    return Exchange(
        name=name,
        zone=str(calendar.tz),
        opens=opens.tail(60).mode()[0].to_pytimedelta(),
        closes=usual_close.to_pytimedelta(),
        weekdays=weekdays,
        holidays=frozenset(closed),
        special_closes={
            day.date(): close.to_pytimedelta()
            for day, close in closes[closes != usual_close].items()
        },
    )
