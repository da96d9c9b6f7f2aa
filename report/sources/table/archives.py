"""A look inside xlsx and ods files, whose reader takes memory for every cell that a sheet spans."""

import re
import zipfile
from functools import partial
from string import digits
from typing import IO
from xml.parsers import expat

from report.config.reading import ReadOptions
from report.errors import UserError
from report.sources.table import files, limits

SPARSE_CELLS = 10_000_000


def check_archive(file: IO[bytes], options: ReadOptions) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if not any(re.search(r"(workbook|content)\.xml$", part.filename) for part in parts):
            raise UserError("The file is a zip archive, not xlsx or ods. Unpack it first.")
        limits.check("bytes", sum(part.file_size for part in parts), options)
        for part in parts:
            reach = _Reach(part.file_size, options)
            parser = expat.ParserCreate()
            parser.StartElementHandler = reach.element
            is_sheet = re.search(r"(sheets/[^/]*|^content)\.xml$", part.filename)
            # Reading to the end also proves the size that the archive declares.
            with archive.open(part) as content:
                for chunk in iter(partial(content.read, files.CHUNK), b""):
                    if is_sheet:
                        parser.Parse(chunk)


class _Reach:
    """Follows a sheet's XML, and refuses it as soon as its values reach too far."""

    def __init__(self, size: int, options: ReadOptions) -> None:
        self._size, self._options = size, options
        self._row = self._column = self._rows = self._columns = 0
        self._address: str | None = None

    def element(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._column += 1
                self._address = attributes.get("r")
            case "v" | "is":
                if self._address:
                    letters = self._address.rstrip(digits)
                    self._row, self._column = int(self._address[len(letters) :]), 0
                    for letter in letters.upper():
                        self._column = 26 * self._column + ord(letter) - ord("@")
                self._holds_value()
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "table":
                self._row = self._rows = self._columns = 0
            case "table-row":
                self._row += int(attributes.get("table:number-rows-repeated", 1))
                self._column = 0
            case "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes or "office:value" in attributes:
                    self._holds_value()

    def _holds_value(self) -> None:
        if self._row <= self._rows and self._column <= self._columns:
            return
        rows = self._rows = max(self._rows, self._row)
        columns = self._columns = max(self._columns, self._column)
        if rows * columns > max(SPARSE_CELLS, self._size):
            raise UserError(
                f"A sheet reaches row {rows:,} and column {columns:,} with few cells of its own. "
                "Delete any stray cells, or copy the table to a new workbook."
            )
        limits.check_shape(rows - limits.head_size(self._options), columns, self._options)
