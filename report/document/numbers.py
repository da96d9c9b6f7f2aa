"""Numbers and dates as a reader expects them."""

import math
from collections.abc import Iterable
from datetime import date, timedelta

MISSING = "–"
LOCALES = {"en": "en_GB", "ko": "ko_KR"}
SHARE_METRICS = ("accuracy",)
UNITLESS_METRICS = ("r2", "accuracy", "auc", "log_loss")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float | None, places: int = 2, sign: bool = False) -> str:
    """With a true minus sign, and no sign at all on what rounds to zero."""
    if value is None:
        return MISSING
    plus = "+" if sign and round(value, places) else ""
    return f"{value:{plus}z,.{places}f}".replace("-", "−")


def number(value: float | None, digits: int = 3, sign: bool = False) -> str:
    """Significant digits, but never rounded left of the decimal point. Integers stay whole."""
    if not value or isinstance(value, int):
        return fixed(value, 0, sign)
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    if -5 < int(power) < 13:
        return fixed(value, max(0, digits - 1 - int(power)), sign)
    return f"{fixed(float(mantissa), digits - 1, sign)}×10{str(int(power)).translate(SUPERSCRIPTS)}"


def brief(value: float | str | None, digits: int = 3, years: bool = False) -> str:
    """A setting or a value from the data: no trailing zeros, and `years` without a comma."""
    if isinstance(value, str):
        return value
    mantissa, times, power = number(value, digits).partition("×")
    if years:
        mantissa = mantissa.replace(",", "")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + times + power


def apart(start: float | str, end: float | str, years: bool = False) -> tuple[str, str]:
    """Two values with enough digits to tell them from each other."""
    pairs = [(brief(start, digits, years), brief(end, digits, years)) for digits in range(3, 17)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def aligned(values: Iterable[float | None], digits: int = 3, sign: bool = False) -> list[str]:
    """A column's values with the same decimals, so that they line up."""
    values = list(values)
    largest = max((abs(value) for value in values if value), default=1)
    if not 1e-4 <= largest < 1e13:
        return [number(value, digits, sign) for value in values]
    # One runaway value must not take the decimals of all the others.
    sizes = sorted(abs(value) for value in values if value) or [1]
    scale = min(largest, 10 * sizes[len(sizes) // 2])
    places = min(6, max(0, digits - 1 - math.floor(math.log10(scale))))
    return [
        number(value, 2, sign) if abs(value or 0) > 1e5 * scale else fixed(value, places, sign)
        for value in values
    ]


def mixed(values: Iterable[float | None]) -> list[str]:
    """For rows in different units: aligned only if that can leave the smallest two digits."""
    values = list(values)
    sizes = [abs(value) for value in values if value] or [1]
    smallest, largest = (math.floor(math.log10(size)) for size in (min(sizes), max(sizes)))
    if largest - smallest > 4 or not -5 < smallest <= largest < 10:
        return [number(value) for value in values]
    return [fixed(value, max(0, 1 - smallest, 2 - largest)) for value in values]


def column(
    values: Iterable[float | None], digits: int = 3, sign: bool = False
) -> tuple[list[str], str]:
    """For a narrow column: its cells, and the power of ten for its heading if they need one."""
    values = list(values)
    sizes = sorted(abs(value) for value in values if value) or [1]
    typical = min(sizes[-1], 100 * sizes[len(sizes) // 2])
    power = 0 if 1e-2 <= typical < 1e6 else 3 * math.floor(math.log10(typical) / 3)
    if not power:
        if all(size % 1 == 0 for size in sizes):
            return [fixed(value, 0, sign) for value in values], ""
        return aligned(values, digits, sign), ""
    cells = aligned((value and value / 10.0**power for value in values), digits, sign)
    return cells, f" ×10{str(power).translate(SUPERSCRIPTS)}"


def percent(share: float | None, places: int | None = None, sign: bool = False) -> str:
    """Unless `places` is given, a share that is neither 0 nor 1 is never shown as either."""
    if share is None:
        return MISSING
    if places is None:
        if 0 < share < 0.0005 or 0.9995 <= share < 1:
            return "<0.1%" if share < 0.5 else ">99.9%"
        places = int(0 < abs(share) < 0.0995 or 0.995 <= share < 1)
        return fixed(100 * share, places, sign).removesuffix(".0") + "%"
    return fixed(100 * share, places, sign) + "%"


def share(value: float) -> str:
    return percent(value, 1) if value >= 0.0005 else "<0.1%"


def ratio(value: float | None) -> str:
    """A score that is at most 1, and may be far below 0."""
    size = abs(value or 0)
    return fixed(value, 3) if size < 10 else number(value) if size <= 999 else "<−999"


def probability(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else fixed(p, 3)


def day(value: date | str, lang: str, form: str = "long") -> str:
    """`form` is one of CLDR's: short, medium, long or full."""
    from babel.dates import format_date

    when = date.fromisoformat(value[:10]) if isinstance(value, str) else value
    return format_date(when, form, locale=LOCALES[lang])


def date_of(years: float) -> date:
    """The day that a date variable's number stands for."""
    return date(2000, 1, 1) + timedelta(days=round((years - 2000) * 365.2425))


def month(years: float, lang: str) -> str:
    from babel.dates import format_skeleton

    return format_skeleton("yMMM", date_of(years), locale=LOCALES[lang])


def plural(lang: str, count: float, one: str, other: str) -> str:
    """The form that goes with a count, by CLDR's rule for the language."""
    from babel import Locale

    return one if Locale.parse(LOCALES[lang]).plural_form(count) == "one" else other
