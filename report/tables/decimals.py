"""Whether 1,234 is a thousand or a little over one, decided on the whole table."""

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables.cells import Floats, Text, example, matches
from report.tables.log import Log
from report.tables.numbers import Numbers

_TWO_READINGS = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"


def settle(
    columns: dict[str, Numbers], separator: str | None, options: ReadOptions, log: Log
) -> dict[str, Floats]:
    proven = {numbers.mark for numbers in columns.values() if numbers.mark}
    settled = {}
    for name, numbers in columns.items():
        mark, values = numbers.mark, numbers.values
        if numbers.with_comma is not None:
            mark = options.decimal or _mark(name, numbers, proven, separator)
            values = numbers.with_comma if mark == "," else values
            if matches(numbers.doubtful, r"\." if mark == "," else ",").any():
                log.note("thousands", name)
        if mark == ",":
            log.note("decimal_comma", name)
        settled[name] = values
    return settled


def _mark(name: str, numbers: Numbers, proven: set[str], separator: str | None) -> str:
    text = numbers.doubtful
    doubtful = matches(text, _TWO_READINGS)
    if numbers.mark:
        # One 12,34 among a thousand cells like 12,345 may be a slip, if the table disagrees.
        slight = 50 * (matches(text, "[.,]") & ~doubtful).sum() < doubtful.sum()
        if not slight or not (proven | ({"."} if separator == "," else set())) - {numbers.mark}:
            return numbers.mark
    elif len(proven) < 2:
        mark = _likely_mark(text, next(iter(proven), None), separator)
        if mark and not (matches(text, r"\d[.,]\d") & ~doubtful).any():
            return mark
    raise UserError(
        f"In column {name!r}, {example(text, doubtful)} may have a decimal mark or a thousands "
        "mark. Give the decimal mark: --set read.decimal=. or --set read.decimal=,"
    )


def _likely_mark(text: Text, elsewhere: str | None, separator: str | None) -> str | None:
    """The mark of a column that does not prove it, given what the other columns prove."""
    written = "," if matches(text, ",").any() else "."
    grouping = "." if written == "," else ","
    if separator == "," or matches(text, "[$£₩원]").any():
        return elsewhere or "."
    # 950 beside 1.234 hints at thousands. Beside 1.200 it all but proves them, since no program
    # that leaves out the zeros of 950.000 would keep those.
    if matches(text, r"^\D*[1-9]\d\d\D*$").any():
        zeros = matches(text, r"[.,]\d\d0\D*$").any()
        return grouping if elsewhere == grouping or (zeros and not elsewhere) else None
    return elsewhere or ("." if written == "." and separator != ";" else None)
