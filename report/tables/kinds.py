"""Giving each column its kind, and building the frame."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables import codes, dates, decimals, limits, missing
from report.tables.categories import category, with_one_spelling
from report.tables.cells import (
    Cells,
    Floats,
    Text,
    Typed,
    example,
    filled,
    matches,
    trimmed,
)
from report.tables.choices import lists_choices
from report.tables.flags import bare_marks
from report.tables.log import Log
from report.tables.names import ROW_NAMES, find_column, unique_names
from report.tables.numbers import Numbers, plain_numbers, written_numbers
from report.tables.outline import with_outline_filled
from report.tables.spellings import looks_like_date
from report.tables.totals import without_totals


def typed_frame(cells: Cells, options: ReadOptions, log: Log) -> pd.DataFrame:
    """Empties `cells` as it goes, so that a large table is not held twice."""
    if not cells.columns or not len(cells.columns[0]):
        raise UserError("The table has no rows of data. Check that the export finished.")
    if not cells.names[0] and _holds_dates(cells.columns[0]) and "Date" not in cells.names:
        cells.names[0] = "Date"
    names = unique_names(cells.names, options.rename, log)
    options = options.model_copy(
        update={
            kind: tuple(find_column(name, names) for name in getattr(options, kind))
            for kind in ("text", "numbers", "dates")
        }
    )
    columns: dict[str, Any] = {}
    cells.typed = any(isinstance(column, np.ndarray) for column in cells.columns)
    cells.columns.reverse()
    for name in names:
        columns[name] = _column(name, cells.columns.pop(), cells, options, log)

    _settle_choices(columns, cells.separator, options, log)
    amounts = {name: column for name, column in columns.items() if isinstance(column, Numbers)}
    numbers = decimals.settle(amounts, cells.separator, options, log)
    columns = {name: column for name, column in columns.items() if name not in amounts}
    del amounts
    for name in list(numbers):
        if (infinite := np.isinf(numbers[name])).any():
            numbers[name] = np.where(infinite, np.nan, numbers[name])
            log.note("infinite", name, count=int(infinite.sum()))
        if name in options.numbers or name == ROW_NAMES:
            continue
        if (moments := dates.counted_dates(name, numbers[name], options, log)) is not None:
            columns[name] = moments
            del numbers[name]
        elif (labels := codes.named_codes(name, numbers[name])) is not None:
            columns[name] = category(name, labels, options, log)
            del numbers[name]
            log.note("codes", name)
    missing.clear_sentinels(numbers, options, log)
    for name in options.dates:
        if not isinstance(columns.get(name), np.ndarray):
            raise UserError(
                f"Column {name!r} does not hold dates in a known spelling. "
                "Give theirs, as in --set read.date_format=%d%m%Y."
            )
    if options.merge_time:
        _merge_times(names, columns, options, log)
    frame = _frame(names, numbers, columns)
    data = without_totals(frame, log) if options.drop_totals else frame
    return with_outline_filled(data, len(data) < len(frame) - 1, log) if options.fill_down else data


def _holds_dates(column: Any) -> bool:
    if isinstance(column, pa.ChunkedArray):
        return looks_like_date(column[0].as_py() or "")
    return bool(column.dtype.kind == "M")


def _column(
    name: str, column: Any, cells: Cells, options: ReadOptions, log: Log
) -> Numbers | Typed:
    if not isinstance(column, pa.ChunkedArray):
        categorical = isinstance(column, pd.Categorical)
        if name not in ((*options.numbers, *options.dates) if categorical else options.text):
            if categorical:
                limits.check("categories", len(column.categories), options, f"Column {name!r}")
                return with_one_spelling(name, column, options, log)
            return Numbers(column) if column.dtype.kind == "f" else column
        labels = pd.Series(column).astype("str").str.removesuffix(".0")
        column = pa.chunked_array([pa.array(labels, pa.string())])
    if options.missing:
        column, marked = missing.without_given_marks(name, trimmed(column), options)
        missing.note_marks(name, marked, log)
    if name in options.text:
        return category(name, trimmed(column), options, log)
    if (values := _values(name, column, cells, options, log)) is not None:
        return values
    text, marked = missing.without_marks(
        trimmed(column), missing.IN_TEXT | ({"NA"} if cells.bare_na else set())
    )
    missing.note_marks(name, marked, log)
    return category(name, text, options, log)


def _values(
    name: str, text: Text, cells: Cells, options: ReadOptions, log: Log
) -> Numbers | Typed | None:
    """The column as numbers or dates, or None if it is text."""
    marked = None
    if (numbers := plain_numbers(text)) is None:
        text, marked = missing.without_marks(bare_marks(trimmed(text)), missing.AMONG_VALUES)
        if text.null_count == len(text) and len(marked.unique()) > 1:
            return None
        numbers = plain_numbers(text)
    found: Numbers | Typed | None = None
    forced = name in options.numbers
    if not forced and (numbers is None or _may_be_dates(name, text, options)):
        found = dates.written_dates(name, text, options, log)
    choices = "no" if forced or numbers or found is not None else lists_choices(text)
    if choices == "surely":
        log.note("choices", name)
        return None
    if found is None:
        if numbers is not None and cells.separator is None:
            # A workbook's numbers have no spelling, so they prove nothing about its text.
            numbers.mark = None
        trial = Log()
        found = numbers or written_numbers(name, text, options, trial)
        declared = cells.typed and marked is None and not dates.expects_dates(name, options)
        coded = declared and codes.has_even_digits(text)
        if found is not None and not forced and (coded or codes.is_code(text, found.values)):
            log.note("codes", name)
            return None
        log.adopt(trial)
        if found is not None and choices == "maybe":
            found.as_choices = text
        if forced and found is not None and np.isnan(found.values).all() and filled(text).any():
            raise UserError(
                f"Column {name!r} holds no numbers, only text like {example(text, filled(text))}. "
                "Take it out of read.numbers."
            )
    if found is not None and marked is not None:
        missing.note_marks(name, marked, log)
    return found


def _may_be_dates(name: str, text: Text, options: ReadOptions) -> bool:
    """Whether a column of plain numbers needs its spelling looked at, as 2024.10 does."""
    dotted = re.fullmatch(r"\d{4}\.\d\d", text[0].as_py() or "") is not None
    return name in options.dates or (dotted and dates.expects_dates(name, options))


def _settle_choices(
    columns: dict[str, Any], separator: str | None, options: ReadOptions, log: Log
) -> None:
    """Whether 1,2 is a decimal or two ticked options, where the column itself leaves it open."""
    amounts = {name: column for name, column in columns.items() if isinstance(column, Numbers)}
    doubtful = {name: one.as_choices for name, one in amounts.items() if one.as_choices is not None}
    marks = {options.decimal} | {one.mark for name, one in amounts.items() if name not in doubtful}
    if not doubtful or "," in marks or separator == ";":
        return
    if "." not in marks:
        name, text = next(iter(doubtful.items()))
        raise UserError(
            f"In column {name!r}, {example(text, matches(text, ','))} may be a decimal or a list "
            "of choices. For choices, --set read.decimal=. and for decimals, read.decimal=,"
        )
    for name, text in doubtful.items():
        columns[name] = category(name, text, options, log)
        log.note("choices", name)


def _merge_times(names: list[str], columns: dict[str, Any], options: ReadOptions, log: Log) -> None:
    for pair in pairwise(names):
        for day, time in (pair, pair[::-1]):
            days, times = columns.get(day), columns.get(time)
            if not isinstance(days, np.ndarray) or not isinstance(times, pd.Categorical):
                continue
            merged = None if time in options.text else dates.with_time(days, time, times)
            if merged is not None:
                columns[day] = merged
                del columns[time]
                log.note("merged_time", day, time=time)


def _frame(names: list[str], numbers: dict[str, Floats], others: dict[str, Typed]) -> pd.DataFrame:
    """One block for all numbers, since pandas is slow with thousands of separate columns."""
    order = [name for name in names if name in numbers or name in others]
    parts = [pd.DataFrame(others)] if others else []
    if numeric := list(numbers):
        block = np.empty((len(numeric), len(numbers[numeric[0]])))
        for row, name in zip(block, numeric, strict=True):
            row[:] = numbers.pop(name)
            if row.nbytes > 1e6:
                pa.default_memory_pool().release_unused()
        parts.append(pd.DataFrame(block.T, columns=numeric, copy=False))
    return pd.concat(parts, axis=1)[order]
