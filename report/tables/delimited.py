"""CSV and its relatives. Arrow reads an even table; Python's reader takes any other."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from report.config.reading import ReadOptions
from report.errors import UserError
from report.tables import files, limits
from report.tables.body import Body, data_cells, from_rows
from report.tables.cells import PADDING, Cells, matches
from report.tables.header import Header, find_header
from report.tables.log import Log
from report.tables.survey import Row, kind_of

ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "cp949",
    "cp1252",
    "cp932",
    "gb18030",
)
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
ODDNESS = {"\t": 4, ";": 2, "|": 2, ",": 0.5}
"""How odd it is for a cell to hold each separator, in lines of evidence against a reading."""
HEAD_CHARACTERS = 500_000

# chardet would count a table's figures as evidence, and they look most like Chinese: it then reads
# two in five Korean tables as GB18030. Bytes go in pairs, which keeps UTF-16 in step.
_FIGURES = re.compile(rb"(?:[\x01-?]{2}){1,100}+")
_LONE = r"-?\d+(,\d+)?\s*$"


def read_delimited(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    # Python's reader otherwise refuses a cell of over 131,072 characters, as it does a lost quote.
    csv.field_size_limit(max(csv.field_size_limit(), files.CHUNK))
    data = _as_utf8(file.read(), options, log)
    try:
        return _cells(data, options, log)
    except UnicodeError:
        raise _not_in("UTF-8") from None


def _as_utf8(data: bytes, options: ReadOptions, log: Log) -> bytes:
    words = _FIGURES.sub(b"", data, count=20_000)
    encoding = (
        options.encoding
        or chardet.detect(words, include_encodings=ENCODINGS, max_bytes=len(words) or 1)["encoding"]
        or "utf-8"
    )
    if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
        return data
    log.note("encoding", encoding=encoding.upper())
    try:
        return data.decode(encoding).encode()
    except UnicodeError:
        raise _not_in(encoding) from None


def _not_in(encoding: str) -> UserError:
    return UserError(f"The file is not {encoding} text. Give its encoding, as in --encoding cp949.")


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")


def _cells(data: bytes, options: ReadOptions, log: Log) -> Cells:
    sample = _sample(_lines(data), limits.head_size(options), options) or [""]
    if re.match(r'(?i)\s*(<(!doctype|html|\?xml|table|meta)|\{\s*"|\[\s*\{|%PDF)', "".join(sample)):
        raise UserError("The file is a web page, XML, JSON or PDF. Save the table as CSV or xlsx.")
    if any(re.match(r"(?i)@(relation|attribute)\s", line) for line in sample):
        raise UserError("The file is ARFF, which is not read. Save the table as CSV.")
    separator = options.separator or _separator(sample, options.quote)
    limits.check("columns", max(line.count(separator) for line in sample), options)
    if separator != "," and any(separator in line for line in sample):
        log.note("separator", separator=SEPARATORS.get(separator, separator))
    head = [
        [cell.strip(PADDING) for cell in row]
        for row in islice(_rows(_lines(data), separator, options.quote), len(sample))
    ]
    if _declared_separator(sample):
        head[0] = []
    header = find_header(head, options, log)
    line_count = files.count_line_ends(data) + (not data.endswith(b"\n"))
    limits.check_shape(line_count - header.start, len(header.names), options)
    body = None
    if separator != " " and options.last_row is None:
        body = _even_body(data, separator, header, line_count, options)
    if body is None:
        rows = _rows(_lines(data), separator, options.quote, strict_from=header.start)
        body = from_rows(islice(rows, header.start, None), header, options)
    cells = data_cells(body, header, options, log)
    cells.separator = separator
    quoted_names = f'"{separator}"'.join(header.row) + '"'
    cells.bare_na = (
        len(header.row) > 1
        and any(quoted_names in line for line in sample[: header.start])
        and all('"' in line for line in sample[header.start :][:3])
        and b'"NA"' not in data
    )
    return cells


def _sample(lines: Iterable[str], size: int, options: ReadOptions) -> list[str]:
    """The first lines; fewer of them if they are very long."""
    sample, characters = [], 0
    least = 8 + max(options.header_row or 0, options.first_row or 0)
    for line in islice(lines, size):
        sample.append(line)
        characters += len(line)
        if characters > HEAD_CHARACTERS and len(sample) >= least:
            break
    return sample


def _declared_separator(sample: list[str]) -> str | None:
    """What a first line such as `sep=;` tells Excel."""
    found = re.fullmatch(r'"?sep=([\t -~])"?\s*', sample[0])
    return found[1] if found else None


def _separator(sample: list[str], quote: str) -> str:
    """The one that cuts most lines evenly, into most values and fewest other separators."""
    if declared := _declared_separator(sample):
        return declared
    lines = [line for line in sample if line.strip()]
    present = [mark for mark in SEPARATORS if 3 * sum(mark in line for line in lines) > len(lines)]
    marks = [mark for mark in present if mark != " "]
    if marks == [","] and "," not in lines[0] and all(re.match(_LONE, row) for row in lines[1:]):
        return ";"  # One column, with decimal commas.
    if len(marks) == 1:
        return marks[0]

    def score(separator: str) -> float:
        try:
            rows = list(_rows(lines, separator, quote))
        except UserError:
            return 0
        width, even = Counter(map(len, rows)).most_common(1)[0]
        cells = [cell for row in rows if len(row) == width for cell in row[:20]][-200:]
        words = [cell for cell in cells if kind_of(cell) == "word"]
        uncut = sum(
            ODDNESS[mark] for mark in marks if mark != separator for word in words if mark in word
        )
        return (width > 1) * (even - (len(words) + uncut) / max(len(cells), 1)) / len(rows)

    if marks:
        return max(marks, key=score)
    return " " if present and " " in lines[0].strip() and score(" ") > 0.6 else ","


def _rows(
    lines: Iterable[str], separator: str, quote: str, strict_from: int | None = None
) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    lines = iter(lines)
    count = 0
    # Titles may use quotes freely. In the data, an unclosed one would swallow the rows below.
    for strict, size in ((False, strict_from), (True, None)):
        reader = csv.reader(
            lines,
            delimiter=separator,
            quotechar=quote or None,
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        try:
            for row in islice(reader, size):
                count += 1
                yield row
        except csv.Error as error:
            raise UserError(
                f"Row {count + 1} has a quote that does not close its cell ({error}). "
                "Mend it, or --set read.quote= to read quotes as ordinary text."
            ) from error


def _even_body(
    data: bytes, separator: str, header: Header, line_count: int, options: ReadOptions
) -> Body | None:
    """The fast path, for one row a line and the same number of cells in each."""
    names = [str(place) for place in range(len(header.names))]
    # Arrow takes a quote after a space as text, and counts the rows above the data in lines.
    quote = options.quote.encode()
    if quote and quote in data and f"{separator} ".encode() + quote in data:
        return None
    if quote and any(line.count(options.quote) % 2 for line in islice(_lines(data), header.start)):
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=header.start,
                block_size=files.CHUNK,
                use_threads=len(data) > files.CHUNK,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=options.quote or False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    # An unclosed quote shows in a lost row, or in a line break that the last cell took in.
    if header.start + table.num_rows != line_count or matches(table[names[-1]][-1:], "\n").any():
        return None
    return Body(table.columns, np.zeros(table.num_rows, dtype=bool))
