"""Finding the names and the first row of data, below titles and among stacked header rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables.dates import is_date_name
from report.tables.headings import carried, column_names
from report.tables.log import Log
from report.tables.numbers import BOUND
from report.tables.survey import SEEN_COLUMNS, Row, Survey, count_filled, is_foreign, kind_of

MOST_SUBHEADINGS = 5

_UNIT = r"[(\[].*[)\]]|[-%$€£₩]|°.|.{1,5}/.{1,5}|[kcmμ]?[gmsl]|units?|usd|eur|krw|원|명|개"


@dataclass(frozen=True)
class Header:
    names: list[str]
    """One for each column of data; empty where the file gives none."""
    start: int
    """How many rows lie above the data."""
    row: Row
    """The row of names as it is written."""
    survey: Survey


def find_header(head: list[Row], options: ReadOptions, log: Log) -> Header:
    if not any(map(any, head)):
        raise UserError("The file is empty. Check that the export finished.")
    given = options.header_row
    if max(given or 0, options.first_row or 0) > len(head):
        raise UserError(f"The table has {len(head)} rows; lower read.header_row or read.first_row.")
    survey = Survey(head[given or 0 : options.last_row])
    if given is None:
        at = _names_row(head[: options.first_row], survey)
    else:
        at = given - 1 if given else None
    if at is None:
        start = (options.first_row or 1) - 1
        while not options.first_row and given is None and not survey.is_wide(head[start]):
            start += 1
        log.note("no_header")
        log.note("title_rows", count=sum(map(any, head[:start])))
        return Header([""] * max(map(len, head[start:])), start, [], survey)

    start = at + 1
    if options.first_row:
        start = max(start, options.first_row - 1)
    else:
        end = start
        while end < len(head) and _continues_header(head, at, end, survey):
            end += 1
        if sum(map(any, head[start:end])) <= MOST_SUBHEADINGS:
            start = end
    below = [row for row in head[at + 1 : start] if any(row)]
    # Rows that head groups of columns touch the names, and reach beyond the first column.
    above = list(takewhile(lambda row: any(row[1:]), head[:at][::-1][:MOST_SUBHEADINGS]))
    names, joined = column_names(head[at], above, below, survey.used, log)
    log.note("title_rows", count=sum(map(any, head[:at])) - joined)
    log.note("header_rows", count=len(below) + joined)
    return Header(_aligned(names, head[start:]), start, head[at], survey)


def _names_row(head: list[Row], survey: Survey) -> int | None:
    first_data = _first_data(head, survey)
    above = range(len(head) if first_data is None else first_data)
    wide = [at for at in above if survey.is_wide(head[at])]
    if first_data is None:
        # All is text, so only their width tells the names from a title.
        full = (at for at in wide if count_filled(head[at]) >= len(survey.used) - 1 >= 2)
        return next(full, wide[0] if wide else next(at for at in above if any(head[at])))
    if not wide:
        return first_data if _is_series(head[first_data], head[first_data + 1 :], survey) else None
    # An empty row parts the names from whatever stands above them.
    gap = max((at for at in range(wide[-1]) if not any(head[at])), default=-1)
    wide = [at for at in wide if at > gap]
    tallies = {at: survey.tally(head[at]) for at in wide}
    wordy = [
        at for at in wide if tallies[at].words > tallies[at].values or survey.names_years(head[at])
    ]
    if any(count_filled(head[at]) >= 0.7 * len(survey.used) for at in wordy):
        wide = wordy
    skip = len(survey.used) > 1  # The first column often has no name.
    return max(
        wide,
        key=lambda at: (
            not head[at][0].endswith(":"),
            at == wide[0] or not _is_units(head[at]),
            len(set(head[at][skip:SEEN_COLUMNS]) - {""}),
            not head[at][0].startswith("#"),
            survey.kinds.get(0) == "date" and is_date_name(head[at][0]),
        ),
    )


def _first_data(head: list[Row], survey: Survey) -> int | None:
    """The first row of values, other than export details such as `Account,1234`."""
    sparse = None
    for at, row in enumerate(head):
        values, words = survey.tally(row)
        if not values or words or survey.names_years(row) or _heads_periods(head, at, survey):
            continue
        if kind_of(row[0]) == "word" and (row[0].endswith(":") or _names_follow(head[at:], survey)):
            continue
        if survey.is_wide(row):
            return at
        sparse = at if sparse is None and any(map(survey.is_wide, head[:at])) else sparse
    return sparse


def _heads_periods(head: list[Row], at: int, survey: Survey) -> bool:
    """Whether a row of years belongs to the header: over a row of words, or under names that
    cannot tell the columns apart without it."""
    if not survey.names_periods(head[at]):
        return False
    if at + 1 < len(head) and (below := survey.tally(head[at + 1])).words > 1 and not below.values:
        return True
    places = [
        place for place in survey.kinds if at and place < min(map(len, head[at - 1 : at + 1]))
    ]
    over, under = ([head[row][place] for place in places] for row in (at - 1, at))
    told_apart = len(set(zip(accumulate(over, carried), under, strict=True))) == len(places)
    return any(over) and len(set(over) - {""}) < len(places) and told_apart


def _continues_header(head: list[Row], names: int, at: int, survey: Survey) -> bool:
    return (
        _is_subheading(head[at], head[names], survey)
        or _heads_periods(head, at, survey)
        or (not survey.tally(head[at]).values and is_foreign(head[at], head[at + 1 :]))
    )


def _names_follow(rows: list[Row], survey: Survey) -> bool:
    """Whether a few of these rows, then an empty one, lead up to a row of names."""
    for at, (before, row) in enumerate(pairwise(rows[:12])):
        if not any(before) and survey.is_wide(row):
            narrow = max(map(count_filled, rows[: at + 1])) <= 2
            return narrow and survey.tally(row) == (0, len(survey.kinds))
    return False


def _is_series(row: Row, rest: list[Row], survey: Survey) -> bool:
    """Whether a first row of numbers names the columns, as 0, 1, 2 or wavelengths do."""
    if survey.names_years(row, at_least=1) and kind_of(row[0]) == "word":
        return True
    if not row[0] and all(other[0] for other in rest if any(other)):
        return True

    def even(cells: Row) -> bool:
        numbers = [float(cell) for cell in cells[:SEEN_COLUMNS] if re.fullmatch(r"\d+\.?\d*", cell)]
        steps = {round(after - before, 6) for before, after in pairwise(numbers)}
        return len(numbers) >= max(3, len(survey.kinds) - 1) and len(steps) == 1 and steps != {0}

    return even(row) and not any(map(even, rest[:5]))


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row[:SEEN_COLUMNS] if cell]
    return 2 * sum(bool(re.fullmatch(_UNIT, cell.lower())) for cell in cells) > len(cells)


def _is_subheading(row: Row, names: Row, survey: Survey) -> bool:
    """Whether a row under the names holds units, tickers or codes rather than data."""
    if not any(row) or all(re.fullmatch(r":?[-–—=]*:?", cell) for cell in row):
        return True
    values, words = survey.tally(row)
    if values or not words or any(re.match(BOUND, cell) for cell in row):
        return False
    labels = [row[at] for at in survey.used if at not in survey.kinds and at < len(row)]
    # A label beside one word throughout, as in `Bob,absent,absent`, is a row of data.
    varied = len({row[at] for at in survey.kinds if at < len(row)} - {""}) > 1
    return (words > 1 and varied) or _is_units(row) or not any(labels) or row == names


def _aligned(names: list[str], data: list[Row]) -> list[str]:
    widths = Counter(len(row) for row in data if any(row))
    width = max(widths, key=widths.__getitem__, default=0)
    full = [row for row in data if any(row) and len(row) == width]
    if width == len(names) + 1 and any(row[-1] for row in full):
        if len({row[0] for row in full}) == len(full) and len(names) > 1:
            return ["", *names]  # R's write.table gives its row names no heading.
    elif not any(any(row[len(names) :]) for row in full):
        return names + [""] * (width - len(names))
    return names
