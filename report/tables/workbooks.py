"""xlsx, xls and ods. Cells become text, so that one set of rules reads every form."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import IO
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from report.config.reading import ReadOptions
from report.errors import UserError, unknown
from report.tables import files, limits
from report.tables.archives import check_archive
from report.tables.body import data_cells, from_rows
from report.tables.cells import PADDING, Cells
from report.tables.header import find_header
from report.tables.limits import HEAD_ROWS, head_size
from report.tables.log import Log
from report.tables.names import as_typed
from report.tables.survey import Row, Survey

DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    EOFError,
    RuntimeError,
    ValueError,
)


def read_workbook(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    try:
        ods_merged = check_archive(file, options) if files.form_of(file) == "zip" else None
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            sheet = _sheet(book, options, log, with_merged=ods_merged is None)
    except PasswordError:
        raise UserError("The workbook has a password. Save a copy without one.") from None
    except DAMAGE as error:
        raise files.damaged("workbook", error) from error
    left = sheet.start[1] if sheet.start else 0
    cells: list[Sequence[object]] = [*sheet.to_python(skip_empty_area=False, preserve_errors=True)]
    merged = (sheet.merged_cell_ranges if ods_merged is None else ods_merged.get(sheet.name)) or []
    del sheet
    header = find_header([_texts(row[left:]) for row in cells[: head_size(options)]], options, log)
    # A cell that is merged down holds for each of its rows. One that is merged across is a heading.
    spans = {
        (top - header.start, column - left): bottom - top
        for (top, column), (bottom, _) in (merged if options.fill_down else ())
        if header.start <= top < bottom and column >= left
    }
    below = (_texts(row[left:]) for row in _drained(cells, header.start))
    body = from_rows(_filled_down(below, spans, options, log), header, options)
    return data_cells(body, header, options, log)


def _drained(rows: list[Sequence[object]], start: int) -> Iterator[Sequence[object]]:
    """Lets go of each row as it is handed on, so that the sheet is not held twice."""
    for at in range(start, len(rows)):
        row, rows[at] = rows[at], ()
        yield row


def _filled_down(
    rows: Iterable[Row], spans: dict[tuple[int, int], int], options: ReadOptions, log: Log
) -> Iterator[Row]:
    """`spans` has the row and column of each merged cell, and how many rows below it it covers."""
    starting: dict[int, list[int]] = defaultdict(list)
    for top, column in spans:
        starting[top].append(column)
    covering: dict[int, tuple[str, int]] = {}
    count = size = 0
    for at, row in enumerate(rows):
        for column, (text, last) in covering.items() if covering and any(row) else ():
            if at <= last and not row[column]:
                row[column], count, size = text, count + 1, size + len(text)
                limits.check("text", size, options)
        for column in starting.get(at, ()):
            if column < len(row) and row[column]:
                covering[column] = row[column], at + spans[at, column]
        yield row
    log.note("merged_cells", count=count)


def _sheet(
    book: CalamineWorkbook, options: ReadOptions, log: Log, with_merged: bool
) -> CalamineSheet:
    """The sheet asked for; else the first visible one of about the largest table's size."""
    names = book.sheet_names
    if asked := as_typed(options.sheet or ""):
        spellings = {str(number): title for number, title in enumerate(names, 1)}
        spellings |= {title.strip().casefold(): title for title in names}
        if (name := asked if asked in names else spellings.get(asked.strip().casefold())) is None:
            raise unknown("sheet", asked, names)
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merged)
    else:
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=with_merged)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        ]
        if not sheets:
            raise UserError("The workbook has no visible sheet of cells. Name one with --sheet.")
        sizes = [_table_size(sheet) for sheet in sheets]
        sheet = next(one for one, size in zip(sheets, sizes, strict=True) if 2 * size >= max(sizes))
    if len(names) > 1:
        log.note("sheet", sheet=sheet.name, sheets=len(names))
    return sheet


def _table_size(sheet: CalamineSheet) -> int:
    """Roughly how many numbers and dates it holds, since a page of notes can be long too."""
    head = [_texts(row) for row in sheet.to_python(nrows=HEAD_ROWS)]
    survey = Survey(head)
    return sheet.height * (10 * len(survey.kinds) + len(survey.used))


def _texts(row: Sequence[object]) -> Row:
    return [_number(cell) if type(cell) is float else _text(cell) for cell in row]


def _number(cell: float) -> str:
    """The number 1.234 gets a fourth decimal, so that it is never taken for the text 1.234."""
    text = repr(cell)
    return text + "0" if text[-4:-3] == "." else text.removesuffix(".0")


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).strip(PADDING)
