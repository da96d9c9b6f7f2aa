"""The rows below the header, without empty rows, repeated names, totals and footnotes."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables import limits
from report.tables.cells import (
    PADDING,
    Cells,
    Mask,
    Text,
    blank_out,
    filled,
    flags,
    matches,
    trimmed,
)
from report.tables.header import Header
from report.tables.log import Log
from report.tables.numbers import plain_numbers
from report.tables.survey import SEEN_COLUMNS, Row, count_filled, kind_of
from report.tables.totals import TOTAL

BATCH_CELLS, BATCH_CHARACTERS = 500_000, 10_000_000
FOOT_ROWS = 100
NOTE_ROWS = 10

_WORDED_NOTE = r"(?i:sources?|notes?|출처|자료|주\d?|단위) ?[:)：]"
_NOTE = rf"[*#©※†]|```|\(\w\) |{_WORDED_NOTE}"
_STATISTIC = (
    r"(?i)(average|mean|median|(min|max)(imum)?|s\.?[de]\.?|std\.? ?(dev\w*)?|stdev|count"
    r"|standard deviation|variance|평균|중앙값|최[소대솟댓]값?|표준편차)[.:]?"
)
_TOTAL = rf"(?i)({TOTAL}):?"
_NUMBERED_NOTE = r"\(?\w{1,2}[.)]? (\S+ ){3}"
_MEAN = r"(?i)(average|mean|평균):?"


@dataclass(frozen=True)
class Body:
    columns: list[Text]
    short: Mask
    """The rows that ended before the last column."""


def from_rows(rows: Iterable[Row], header: Header, options: ReadOptions) -> Body:
    """Columns from the rows below the header, which need not all be as long."""
    width = len(header.names)
    named = max((place for place, name in enumerate(header.names, 1) if name), default=width)
    batches, short = [], []
    last = None if options.last_row is None else max(options.last_row - header.start, 0)
    recent: deque[Row] = deque(maxlen=NOTE_ROWS)
    for batch in _batches(islice(rows, last), width):
        cells: list[str] = []
        for row in batch:
            short.append(len(row) < named)
            recent.append(row)
            if any(cell.strip() for cell in row[width:]):
                _refuse_long_row(list(recent), header.start + len(short), header)
                row, short[-1] = row[:1], True
            cells += row if len(row) == width else (row + [""] * width)[:width]
        limits.check_shape(len(short), width, options)
        text = pa.array(cells, pa.string())
        text = blank_out(text, flags(pc.equal(text, "")))
        text = text.take(np.arange(len(cells)).reshape(-1, width).T.ravel())
        batches.append([text.slice(at * len(batch), len(batch)) for at in range(width)])
    columns = [pa.chunked_array(parts) for parts in zip(*batches, strict=True)]
    return Body(columns, np.array(short, dtype=bool))


def _batches(rows: Iterable[Row], width: int) -> Iterator[list[Row]]:
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += sum(map(len, row))
        if len(batch) * width > BATCH_CELLS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _refuse_long_row(recent: list[Row], number: int, header: Header) -> None:
    """For the last of these rows, which has more cells than the header. Only a note may."""
    *before, row = ([cell.strip() for cell in cells] for cells in recent)
    values, words = header.survey.tally(row)
    if re.match(_NOTE, row[0]) or (words and not values):
        return
    gap = max((at for at, cells in enumerate(before) if count_filled(cells) < 2), default=None)
    if gap is not None and before[gap + 1 :] and not header.survey.tally(before[gap + 1]).values:
        names = number - len(before) + gap + 1
        titles = takewhile(lambda cells: count_filled(cells) < 2, before[gap::-1])
        raise _second_table(names, last_of_first=names - 1 - len(list(titles)))
    raise UserError(
        f"Row {number} has {len(row)} cells but the header has {len(header.names)}. Put quotes "
        "around a value that holds the separator, or set read.separator, read.header_row or "
        "read.last_row."
    )


def data_cells(body: Body, header: Header, options: ReadOptions, log: Log) -> Cells:
    if not len(body.short):
        return Cells([], [])
    empty = _rows_where(body, lambda _, text: ~filled(trimmed(text)))
    keep = ~empty
    if len(header.row) == len(body.columns) > 1:
        repeated = _rows_where(
            body, lambda at, text: flags(pc.equal(trimmed(text).fill_null(""), header.row[at]))
        )
        keep &= ~repeated
        log.note("repeated_names", count=int(repeated.sum()))
    if options.last_row is None:
        _drop_foot(body, header, keep, options, log)
        _refuse_second_table(body, header, empty, keep)
    for at in np.flatnonzero(keep & body.short).tolist():
        if (body.columns[0][at].as_py() or "").startswith("#") and count_filled(_row(body, at)) < 2:
            keep[at] = False
            log.note("footnotes", count=1)
    log.note("empty_rows", count=int(empty.sum()))
    log.note("short_rows", count=int((keep & body.short).sum()))

    cells = Cells([], [])
    kept = int(keep.sum())
    wanted = None if keep[:kept].all() else pa.array(keep)
    body.columns.reverse()
    for name in header.names:
        text = body.columns.pop()
        text = text.slice(0, kept) if wanted is None else text.filter(wanted)
        if name or filled(trimmed(text)).any():
            cells.names.append(name)
            cells.columns.append(text)
    log.note("empty_columns", count=len(header.names) - len(cells.names))
    return cells


def _rows_where(body: Body, test: Callable[[int, Text], Mask]) -> Mask:
    """The rows in which every cell passes. Few outlast the first column, so this is quick."""
    passing = test(0, body.columns[0])
    for at, text in enumerate(body.columns[1:], 1):
        if not passing.any():
            break
        passing = passing.copy()
        passing[passing] = test(at, text.filter(passing))
    return passing


def _row(body: Body, at: int) -> Row:
    return [(text[at].as_py() or "").strip(PADDING) for text in body.columns[:SEEN_COLUMNS]]


def _refuse_second_table(body: Body, header: Header, empty: Mask, keep: Mask) -> None:
    """After an empty row, and perhaps a title: a row of names, and then values again."""
    survey = header.survey
    for gap in np.flatnonzero(empty[:-1] & ~empty[1:])[:FOOT_ROWS].tolist():
        names, titled = None, False
        for at in gap + 1 + np.flatnonzero(~empty[gap + 1 : gap + 1 + NOTE_ROWS]):
            row = _row(body, at)
            values, words = survey.tally(row)
            if names is not None and values:
                last = np.flatnonzero(~empty[:gap]).max(initial=-1)
                raise _second_table(header.start + names + 1, header.start + last + 1)
            if values:
                break
            # Without a title, one word may be a stray one, and the same names a new page.
            if (
                names is None
                and count_filled(row) > 1
                and (words if titled else words > 1 and keep[at])
            ):
                names = at
            titled = titled or (count_filled(row) == 1 and kind_of(max(row)) == "word")


def _second_table(names: int, last_of_first: int) -> UserError:
    return UserError(
        f"A second table starts at row {names}. Read the first with --set "
        f"read.last_row={last_of_first}, or the second with --set read.header_row={names}."
    )


def _drop_foot(body: Body, header: Header, keep: Mask, options: ReadOptions, log: Log) -> None:
    """Drops totals and notes, from the last row up to the first that is neither."""
    survey = header.survey
    last_labels = (_row(body, at)[0] for at in np.flatnonzero(keep)[-NOTE_ROWS:])
    statistics = len({label for label in last_labels if re.fullmatch(_STATISTIC, label)})
    for at in np.flatnonzero(keep)[:0:-1][:FOOT_ROWS].tolist():
        row = _row(body, at)
        values, words = survey.tally(row)
        place, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
        narrow = count_filled(row) < min(3, len(survey.used))
        set_apart = body.short[at] or not keep[max(at - NOTE_ROWS, 0) : at].all()
        numbered = re.match(_NUMBERED_NOTE, " ".join(filter(None, row))) and len(survey.used) > 2
        is_total = re.fullmatch(_TOTAL, label) or (
            re.fullmatch(_MEAN, label) and _may_be_mean(body, at, place)
        )
        is_total = is_total or (re.fullmatch(_STATISTIC, label) and statistics > 1)
        if values and is_total and options.drop_totals and _occurs_once(label, body.columns[place]):
            log.note("totals", count=1)
        elif (
            (narrow and words and not values)
            or (narrow and set_apart and not values and kind_of(label) == "word")
            or (narrow and numbered and not keep[max(at - FOOT_ROWS, 0) : at].all())
            or (narrow and re.match(_WORDED_NOTE, label))
            or (re.match(_NOTE, label) and (words >= max(values, 1) or (narrow and not values)))
            or (label.endswith(":") and count_filled(row) < 3 and kind_of(label) == "word")
        ):
            log.note("footnotes", count=1)
        else:
            return
        keep[at] = False


def _may_be_mean(body: Body, at: int, place: int) -> bool:
    """Average is also a grade, so the row's plain numbers must bear the label out."""
    data = ~matches(trimmed(body.columns[place][:at]), f"^(?:{_TOTAL})$")
    fits = []
    for text in body.columns[:SEEN_COLUMNS]:
        above, cell = trimmed(text[:at].filter(data)), (text[at].as_py() or "").strip(PADDING)
        if re.fullmatch(r"-?\d+(\.\d+)?", cell) and (numbers := plain_numbers(above)):
            rounding = 0.51 / 10 ** len(cell.partition(".")[2])
            mean = pd.Series(numbers.values).mean()
            fits.append(np.isclose(float(cell), mean, rtol=1e-6, atol=rounding))
    return bool(2 * sum(fits) >= len(fits))


def _occurs_once(label: str, text: Text) -> bool:
    return bool(flags(pc.equal(trimmed(text), label)).sum() == 1)
