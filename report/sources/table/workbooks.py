"""xlsx, xls and ods. Cells become text, so that one set of rules reads every form."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import IO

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
from report.sources.table import files, limits
from report.sources.table.body import data_cells, from_rows
from report.sources.table.cells import PADDING, Cells
from report.sources.table.header import HEAD_ROWS, find_header, head_size
from report.sources.table.log import Log
from report.sources.table.survey import Row, Survey

SPARSE_CELLS = 10_000_000


def read_workbook(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    try:
        if files.form_of(file) == "zip":
            _check_archive(file, options)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            sheet = _sheet(book, options, log)
    except PasswordError:
        raise UserError("The workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise files.damaged("workbook", error) from error
    limits.check_shape(sheet.height, sheet.width, options)
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    left = sheet.start[1] if sheet.start else 0
    head = [_texts(row[left:]) for row in rows[: head_size(options)]]
    header = find_header(head, options, log)
    below = (_texts(row[left:]) for row in islice(rows, header.start, None))
    return data_cells(from_rows(below, header, options), header, options, log)


def _sheet(book: CalamineWorkbook, options: ReadOptions, log: Log) -> CalamineSheet:
    """The sheet asked for; else the first visible one of about the largest table's size."""
    names = book.sheet_names
    if (asked := options.sheet) is not None:
        spellings = {str(number): title for number, title in enumerate(names, 1)}
        spellings |= {title.strip().casefold(): title for title in names}
        if (name := asked if asked in names else spellings.get(asked.strip().casefold())) is None:
            raise unknown("sheet", asked, names)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    else:
        sheets = [
            book.get_sheet_by_name(about.name, load_merged_cells=False)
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


def _check_archive(file: IO[bytes], options: ReadOptions) -> None:
    """The workbook reader takes memory for all that a sheet unpacks to or spans, so look first."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if not any(re.search(r"(workbook|content)\.xml$", part.filename) for part in parts):
            raise UserError(
                "The file is a zip archive, not xlsx or ods. Unpack it, or save as xlsx."
            )
        limits.check("bytes", sum(part.file_size for part in parts), options)
        for part in parts:
            rows, columns, tail = 0, 0, b""
            # Reading to the end also proves the size that the archive declares.
            with archive.open(part) as content:
                for chunk in files.chunks(content, options):
                    height, width = _reach(tail + chunk)
                    rows, columns, tail = max(rows, height), max(columns, width), chunk[-200:]
            if rows * columns > max(SPARSE_CELLS, part.file_size):
                raise UserError(
                    f"A sheet reaches row {rows:,} and column {columns:,} but is nearly empty. "
                    "Delete the stray cells, or copy the table to a new workbook."
                )
            limits.check_shape(rows, columns, options)


def _reach(xml: bytes) -> tuple[int, int]:
    """The last row and column in which a piece of an xlsx sheet has a value."""
    cells = re.findall(rb""" r=["']([A-Z]{1,7})(\d{1,10})["'][^>/]*>""", xml)
    letters, rows = map(set, zip(*cells, strict=True)) if cells else (set(), set())
    columns = (
        sum(26**place * (letter - ord("@")) for place, letter in enumerate(name[::-1]))
        for name in letters
    )
    return max(map(int, rows), default=0), max(columns, default=0)
