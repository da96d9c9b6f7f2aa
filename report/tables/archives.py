"""A look inside xlsx and ods files, whose reader takes memory for every cell that a sheet spans."""

import re
import zipfile
from array import array
from collections.abc import Callable
from functools import partial
from string import digits
from typing import IO
from xml.parsers import expat

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables import files, limits

SPARSE_CELLS = 10_000_000

Merged = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""

_SHEET = r"(sheets/[^/]*|^content)\.xml$"
_STRINGS = r"(?i)sharedStrings\.xml$"


def check_archive(file: IO[bytes], options: ReadOptions) -> dict[str, list[Merged]] | None:
    """For ods, it also gives each sheet's merged cells, which the reader knows only of xlsx."""
    merged = None
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if not any(re.search(r"(workbook|content)\.xml$", part.filename) for part in parts):
            raise UserError("The file is a zip archive, not xlsx or ods. Unpack it first.")
        limits.check("bytes", sum(part.file_size for part in parts), options)
        text = _Text(options)
        # The shared strings come first, since the sheets refer to them.
        for part in sorted(parts, key=lambda part: not re.search(_STRINGS, part.filename)):
            parser = expat.ParserCreate()
            is_sheet, is_strings = (re.search(kind, part.filename) for kind in (_SHEET, _STRINGS))
            if is_sheet:
                reach = _Reach(part.file_size, options)
                text.follow_sheet(parser, reach.element)
                merged = reach.merged if part.filename == "content.xml" else merged
            elif is_strings:
                text.follow_strings(parser)
            # Reading to the end also proves the size that the archive declares.
            with archive.open(part) as content:
                for chunk in iter(partial(content.read, files.CHUNK), b""):
                    if is_sheet or is_strings:
                        parser.Parse(chunk)
    return merged


class _Text:
    """Adds up a workbook's text as its reader will hold it, with every repeat written out.

    An xlsx cell gives the number of a shared string; an ods cell or row says how often it repeats.
    """

    def __init__(self, options: ReadOptions) -> None:
        self._options, self._size = options, 0
        self._shared = array("q")
        self._is_shared, self._rows, self._columns = False, 1, 1

    def follow_strings(self, parser: expat.XMLParserType) -> None:
        def element(tag: str, _: dict[str, str]) -> None:
            if tag.rpartition(":")[2] == "si":
                self._shared.append(0)

        def characters(text: str) -> None:
            if self._shared:
                self._shared[-1] += len(text.encode())

        parser.StartElementHandler, parser.CharacterDataHandler = element, characters

    def follow_sheet(
        self, parser: expat.XMLParserType, also: Callable[[str, dict[str, str]], None]
    ) -> None:
        def element(tag: str, attributes: dict[str, str]) -> None:
            match tag.rpartition(":")[2]:
                case "c":
                    self._is_shared = attributes.get("t") == "s"
                case "table-row":
                    self._rows = int(attributes.get("table:number-rows-repeated", 1))
                case "table-cell" | "covered-table-cell":
                    self._columns = int(attributes.get("table:number-columns-repeated", 1))
                    self._characters(attributes.get("office:string-value", ""))
            also(tag, attributes)

        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = element, self._characters

    def _characters(self, text: str) -> None:
        if self._is_shared and text.strip().isdecimal() and int(text) < len(self._shared):
            self._size += self._shared[int(text)]
        elif (copies := self._rows * self._columns) > 1:
            self._size += len(text.encode()) * copies
        if self._size > self._options.max_text:
            limits.check("text", self._size, self._options)


class _Reach:
    """Follows a sheet's XML, and refuses it as soon as its values reach too far."""

    def __init__(self, size: int, options: ReadOptions) -> None:
        self._size, self._options = size, options
        self._row = self._column = self._rows = self._columns = 0
        self._address: str | None = None
        self._sheet = ""
        self.merged: dict[str, list[Merged]] = {}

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
                self._sheet = attributes.get("table:name", "")
            case "table-row":
                self._row += int(attributes.get("table:number-rows-repeated", 1))
                self._column = 0
            case "table-cell" | "covered-table-cell":
                self._column += int(attributes.get("table:number-columns-repeated", 1))
                if (rows := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                    top, column = self._row - 1, self._column - 1
                    cells = (top, column), (top + rows - 1, column)
                    self.merged.setdefault(self._sheet, []).append(cells)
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
