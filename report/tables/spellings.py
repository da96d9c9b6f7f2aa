"""How one day, or one time of day, is spelt."""

import re
from datetime import date

ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |\(?[월화수목금토일]요일\)?|\(\w{1,3}\)$"
_GAP = r" ?[-/. ,] ?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<y>(?:1[6-9]|2[01])\d\d)"
_CERTAIN = (
    rf"(?P<y>\d{{4}}){_GAP}(?P<m>\d\d?){_GAP}(?P<d>\d\d?)\.?",
    rf"{_YEAR} ?[년年] ?(?P<m>\d\d?) ?[월月](?: ?(?P<d>\d\d?) ?[일日])?",
    r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    rf"{_DAY}(?:{_GAP})?{_NAME}(?:{_GAP})?{_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_FULL_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
    rf"{_NAME}{_GAP}{_FULL_YEAR}",
    rf"{_FULL_YEAR}(?:[-/]|-?m|\. )(?P<m>\d\d)",
    rf"{_FULL_YEAR}m(?P<m>\d)",
    rf"(?P<m>\d\d?)/{_FULL_YEAR}",
    rf"{_FULL_YEAR}[- ]?q(?P<q>[1-4])",
    rf"{_FULL_YEAR}[년. ]+(?P<q>[1-4])(?:/4| ?분기)",
    rf"q(?P<q>[1-4])[- ]?{_FULL_YEAR}",
)
_IF_EXPECTED = (rf"{_FULL_YEAR}\.?(?P<m>\d\d)", rf"{_NAME}-(?P<y>\d\d)")
_ANY_ORDER = (
    r"(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4})\.?",
    r"(\d\d?)[-/](\d\d?)[-/](\d\d)",
    r"(\d\d)\. ?(\d\d)\. ?(\d\d)\.?",
)
_CLOCK = (
    r"(?P<korean>오전|오후)? ?(?P<h>\d\d?)(?:[:.]|시 ?)?(?P<m>\d\d)분?"
    r"(?:[:. ]?(?P<s>\d\d(?:[.,]\d+)?)초?)? ?(?P<half>[ap]\.?m\.?)?"
    r" ?(?P<zone>z|utc|gmt|kst)?(?:(?P<sign>[-+])(?P<oh>\d\d?):?(?P<om>\d\d)?)?"
)
DAY_AND_CLOCK = (
    r"^(?P<day>.*?)(?:(?:,? +|T)(?P<clock>(?:오[전후] ?)?\d\d?(?::|시 ?)\d\d.*"
    r"|\d\d\.\d\d\.\d\d|\d{6}Z?))?$"
)


def looks_like_date(cell: str, *, expected: bool = False) -> bool:
    parts = re.match(DAY_AND_CLOCK, cell) if len(cell) < 60 else None
    if parts is None or not re.search(r"\d\d", cell):
        return False
    return any(read_day(parts["day"], order, expected=expected) for order in ORDERS)


def has_order(day: str) -> bool:
    """Whether the spelling leaves open which number is the day."""
    return _unordered(_bare(day)) is not None


def read_day(day: str, order: str, first_year: int = 1969, *, expected: bool) -> date | None:
    """`expected` admits spellings such as 2024.01, which are dates only in a column of dates."""
    day = _bare(day)
    if numbers := _unordered(day):
        parts = dict(zip(order, numbers.groups(), strict=True))
    elif found := _first_match(_CERTAIN + (_IF_EXPECTED if expected else ()), day):
        parts = found.groupdict()
    else:
        return None
    if name := parts.get("name"):
        month = next((i for i, full in enumerate(_MONTHS, 1) if full.startswith(name)), 0)
    else:
        month = 3 * int(parts["q"]) - 2 if "q" in parts else int(parts["m"])
    year = int(parts["y"])
    if len(parts["y"]) <= 2:
        year = first_year + (year - first_year) % 100
    try:
        return date(year, month, int(parts.get("d") or 1))
    except ValueError:
        return None


def read_clock(clock: str) -> tuple[float, float] | None:
    """Seconds since midnight, and the offset from UTC in seconds or NaN."""
    found = re.fullmatch(_CLOCK, " ".join(clock.lower().split()))
    if not found:
        return None
    hour, minute = int(found["h"]), int(found["m"])
    second = float((found["s"] or "0").replace(",", "."))
    if half := found["half"] or found["korean"]:
        hour = hour % 12 + (12 if half.startswith(("p", "오후")) else 0)
    seconds = 3600 * hour + 60 * minute + second
    if seconds > 86_400 or minute > 59 or second >= 61:
        return None
    offset = {None: float("nan"), "kst": 9 * 3600}.get(found["zone"], 0)
    if found["sign"]:
        offset = int(found["sign"] + "1") * (3600 * int(found["oh"]) + 60 * int(found["om"] or 0))
    return seconds, offset


def _bare(day: str) -> str:
    return " ".join(re.sub(_WEEKDAY, "", day.lower()).split())


def _unordered(day: str) -> re.Match[str] | None:
    return _first_match(_ANY_ORDER, day)


def _first_match(patterns: tuple[str, ...], day: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, day) for pattern in patterns)), None)
