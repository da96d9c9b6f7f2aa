"""Whether 1,234 is a thousand or a little over one, decided on the whole table."""

from report.config.reading import ReadOptions
from report.errors import UserError
from report.sources.table.cells import Floats, Text, example, matches
from report.sources.table.log import Log
from report.sources.table.numbers import Numbers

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
    elif not (matches(text, r"\d[.,]\d") & ~doubtful).any():
        if len(proven) == 1:
            return next(iter(proven))
        if not proven and (mark := _customary(text, separator)):
            return mark
    raise UserError(
        f"In column {name!r}, {example(text, doubtful)} may have a decimal mark or a thousands "
        "mark. Give the decimal mark: --set read.decimal=. or --set read.decimal=,"
    )


def _customary(text: Text, separator: str | None) -> str | None:
    """The mark, where no cell proves it but only one reading is in use."""
    if separator == "," or matches(text, "[$£₩원]").any():
        return "."
    commas = matches(text, ",").any()
    # No program writes both 950 and 1.200 for decimals: it keeps all zeros or none.
    if matches(text, r"^\D*[1-9]\d\d\D*$").any() and matches(text, r"[.,]\d\d0\D*$").any():
        return "." if commas else ","
    return None if commas or separator == ";" else "."
