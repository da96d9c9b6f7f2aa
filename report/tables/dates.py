"""Columns of dates. The order of day and month is decided on the whole column."""

import re
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables.cells import (
    Floats,
    Moments,
    Text,
    blank_out,
    distinct,
    each,
    example,
    filled,
    matches,
)
from report.tables.log import Log
from report.tables.spellings import (
    DAY_AND_CLOCK,
    ORDERS,
    has_order,
    looks_like_date,
    read_clock,
    read_day,
)

MOMENT = "datetime64[us]"

_DATE_NAME = (
    r"(?i:((^|[\W_])(date|datetime|timestamp|datum|fecha)|^(year.?)?month|^period)$)"
    r"|[a-z]Date$|(날짜|일자|일시|년월|연월|시점|기준일)$"
)
_AMOUNT_NAME = r"(?i:[\W_](to|at|per|since|until)[\W_]date)|[a-z](To|At|Per|Since|Until)Date"
"""As in sales_to_date or miles_at_date."""
_TIME_NAME = r"(?i)time( ?\(.*\))?|시간|시각|uhrzeit|zeit|hora|heure"
_COUNTS = (
    # Lowest and highest value, the day counted from, and microseconds a step.
    (20_000, 60_000, "1899-12-30", 86_400e6),
    (3e8, 4e9, "1970-01-01", 1e6),
    (3e11, 4e12, "1970-01-01", 1e3),
)
_EARLY_COUNTS = ((-4e9, 4e9, "1970-01-01", 1e6), (-4e12, 4e12, "1970-01-01", 1e3))
"""Unix times before 1979 look like any other number, so only `read.dates` makes them dates."""


def is_date_name(name: str) -> bool:
    return bool(re.search(_DATE_NAME, name) and not re.search(_AMOUNT_NAME, name))


def expects_dates(name: str, options: ReadOptions) -> bool:
    return name in options.dates or is_date_name(name)


def written_dates(name: str, text: Text, options: ReadOptions, log: Log) -> Moments | None:
    """The column's dates, with NaT for stray words; None if it is not a column of dates."""
    expected, forced = expects_dates(name, options), name in options.dates
    present = filled(text)
    allowed = present.sum() - 1 if forced else min(present.sum() // 3, max(1, present.sum() // 20))
    if options.date_format:
        moments = each(text, partial(_formatted, spelling=options.date_format), MOMENT)
        if (strays := int((present & np.isnat(moments)).sum())) <= allowed:
            log.note("stray_words", name, count=strays)
            return moments
    sample = text.drop_null()[:20].to_pylist()
    if 2 * sum(looks_like_date(cell, expected=expected) for cell in sample) <= len(sample):
        return None
    if matches(text[:1], r"^\d{4}-\d\d-\d\d").all():
        try:
            return np.asarray(text.cast(pa.timestamp("us")))
        except pa.ArrowInvalid:
            pass
    parts = pc.extract_regex(text, DAY_AND_CLOCK)
    days, places = distinct(pc.struct_field(parts, "day"))
    open_order = np.array([*map(has_order, days), False])[places]

    def in_order(order: str) -> Moments:
        read = [read_day(day, order, options.first_year, expected=expected) for day in days]
        return np.array([*read, None], dtype=MOMENT)[places]

    orders = (options.date_order,) if options.date_order else ORDERS
    readings = {order: in_order(order) for order in (orders if open_order.any() else orders[:1])}
    unread = present & np.logical_and.reduce([np.isnat(dates) for dates in readings.values()])
    if unread.sum() > allowed:
        if options.date_order and (unread & open_order).any():
            raise UserError(
                f"In column {name!r}, {example(text, unread & open_order)} is not a date in the "
                f"order {options.date_order}. Change read.date_order, or leave it out."
            )
        return None
    order = _order(name, blank_out(text, unread), readings)
    seconds, offsets = _clocks(pc.struct_field(parts, "clock"))
    moments = readings[order] + _spans(seconds)
    if open_order.any():
        log.note("date_order", name, order=order)
    if not matches(text.filter(~np.isnat(moments))[:20], r"\d{4}").all():
        log.note("short_years", name, first=str(options.first_year))
    log.note("stray_words", name, count=int((present & np.isnat(moments)).sum()))
    return without_offsets(name, moments, offsets, options, log)


def counted_dates(name: str, values: Floats, options: ReadOptions, log: Log) -> Moments | None:
    """Dates held as numbers: 20240131 anywhere; under a date's name, also serial days and more."""
    expected = expects_dates(name, options) or _is_unix_clock(name, values)
    if not expected and (values[0] < 19_000_101 or values[0] > 20_991_231):
        return None
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    moments = None
    if not (known % 1).any() and known.min() > 0 and known.max() < 1e14:
        digits = pa.chunked_array([pa.array(values, from_pandas=True).cast(pa.int64())])
        text = pc.replace_substring_regex(digits.cast(pa.string()), r"^(\d{8})(\d{6})$", r"\1T\2")
        moments = written_dates(name, text, options, Log())
        if moments is not None and np.isnat(moments).sum() > len(values) - len(known):
            moments = None
    counted = expected and (name.lower() != "period" or name in options.dates)  # also a duration
    counts = _COUNTS + (_EARLY_COUNTS if name in options.dates and _on_minutes(known) else ())
    for lowest, highest, origin, step in counts if counted else ():
        if moments is None and lowest <= known.min() and known.max() <= highest:
            moments = np.datetime64(origin, "us") + _spans(np.round(values * step / 1e6, 3))
    if moments is not None:
        log.note("numeric_dates", name)
    return moments


def _is_unix_clock(name: str, values: Floats) -> bool:
    """`time` also names durations, but those do not run in order through the years of Unix time."""
    if not re.fullmatch(r"(?i)time|t|ts|unix.?(time)?|epoch|open.?time", name):
        return False
    steps = np.diff(values)
    return bool(values.min() >= _COUNTS[1][0] and ((steps >= 0).all() or (steps <= 0).all()))


def _on_minutes(values: Floats) -> bool:
    """Tells small Unix times from dates such as 310124, which need `read.date_format`."""
    return bool(not (values % 60).any() or np.abs(values).max() > 1e8)


def without_offsets(
    name: str, local: Moments, offsets: Floats, options: ReadOptions, log: Log
) -> Moments:
    """Naive times. A daily bar keeps its local date; times within a day keep their true order."""
    given = np.unique(offsets[~np.isnan(offsets)])
    if not len(given):
        return local
    zone = options.timezone
    if zone is None:
        times = np.unique(local[~np.isnat(local)])
        daily = len(np.unique(times.astype("datetime64[D]"))) == len(times)
        zone = "local" if daily or len(given) == 1 else "UTC"
    log.note("offsets", name, zone=zone)
    if zone == "local":
        return local
    instants = pd.DatetimeIndex(local - _spans(offsets), tz="UTC")
    return np.where(np.isnan(offsets), local, instants.tz_convert(zone).tz_localize(None))


def with_time(days: Moments, name: str, times: pd.Categorical) -> Moments | None:
    """The days with their times of day, if the column called `name` holds those."""
    if not re.fullmatch(_TIME_NAME, name) or (days > days.astype("datetime64[D]")).any():
        return None
    clocks = [read_clock(time) for time in times.categories]
    seconds = [clock[0] for clock in clocks if clock]
    if len(seconds) < len(clocks):
        return None
    return days + _spans(np.array([*seconds, 0])[times.codes])


def _order(name: str, text: Text, readings: dict[str, Moments]) -> str:
    present = filled(text)
    failures = {order: present & np.isnat(dates) for order, dates in readings.items()}
    valid = {order: readings[order] for order, failed in failures.items() if not failed.any()}
    if not valid:
        first, second = sorted(failures.values(), key=np.sum)[:2]
        raise UserError(
            f"Column {name!r} has dates in two orders, such as {example(text, first)} and "
            f"{example(text, second & ~first)}. Spell them one way, or --set read.date_order=dmy "
            "or mdy to treat the others as missing."
        )
    if matches(text, r"^\d+\. ?\d+\.").any() and "dmy" in valid:
        valid.pop("mdy", None)  # No country writes the month first with dots.
    # 24/01/31 may start or end with its year; rows in time order under one reading show which.
    in_time_order = [order for order, dates in valid.items() if _is_sorted(dates[present])]
    if "ymd" in valid and in_time_order:
        valid = {
            order: dates
            for order, dates in valid.items()
            if any((order == "ymd") == (other == "ymd") for other in in_time_order)
        }
    monthly = [order for order, dates in valid.items() if _is_monthly(dates[present])]
    if len(monthly) == 1:
        return monthly[0]
    order, *others = valid
    for other in others:
        if (differing := present & (valid[order] != valid[other])).any():
            row = differing.argmax()
            one, another = (valid[key][row].astype("datetime64[D]") for key in (order, other))
            raise UserError(
                f"In column {name!r}, {example(text, differing)} may be {one} or {another}. "
                f"Give the order: --set read.date_order={order} or --set read.date_order={other}."
            )
    return order


def _is_sorted(dates: Moments) -> bool:
    steps = np.diff(dates).astype(int)
    return bool(np.count_nonzero(steps) > 12 and ((steps >= 0).all() or (steps <= 0).all()))


def _is_monthly(dates: Moments) -> bool:
    """The first of each month or quarter, for over a year; else a few days of each January."""
    days = np.unique(dates)
    months = days.astype("datetime64[M]")
    steps = np.diff(months).astype(int)
    return bool((days == months).all() and steps.sum() >= 12 and set(steps) in ({1}, {3}))


def _clocks(text: Text) -> tuple[Floats, Floats]:
    clocks, places = distinct(text)
    unread = (np.nan, np.nan)
    read = [(read_clock(clock) or unread) if clock else (0, np.nan) for clock in clocks]
    seconds, offsets = np.array([*read, unread], dtype=float)[places].T
    return seconds, offsets


def _spans(seconds: Floats) -> NDArray[np.timedelta64]:
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _formatted(cell: str, spelling: str) -> datetime | None:
    try:
        return datetime.strptime(cell, spelling).replace(tzinfo=None)
    except (ValueError, re.error):
        return None
