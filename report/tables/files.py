"""Opening a file, and telling its form from its first bytes rather than from its name."""

import gzip
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, cast

import numpy as np

from report.config.reading import ReadOptions
from report.errors import ReportError, UserError
from report.tables import limits

Form = Literal["text", "gzip", "zip", "xls", "parquet"]

SIGNATURES: dict[bytes, Form] = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0": "xls",
    b"PAR1\x15": "parquet",
}
OTHER_FORMS = {
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>|[f-s][\x01\x02]\x01\x00": "a Stata file",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": "a SAS file",
    rb"SQLite format 3\x00": "an SQLite database",
    rb".{8}DUCK.\x00|\x00\x01\x00\x00Standard (Jet|ACE)": "a database",
    rb"RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03]": "an R data file",
    rb"ARROW1\x00|FEA1": "an Arrow or Feather file",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"\x80[\x02-\x05][\x95c]|\x93NUMPY": "a pickle or NumPy file",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive other than gzip",
    rb"%PDF-|\x89PNG|\xff\xd8\xff": "a PDF or a picture",
}
"""What people bring and we do not read, by its first bytes."""
CHUNK = 1 << 24


def form_of(file: IO[bytes]) -> Form:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return _form(start)


def refuse_other_forms(file: IO[bytes]) -> None:
    start = file.read(64)
    file.seek(0)
    for signature, form in OTHER_FORMS.items():
        if re.match(signature, start, re.DOTALL):
            raise UserError(f"This is {form}, not text or a workbook. Save the table as CSV.")


def _form(start: bytes) -> Form:
    return next((form for mark, form in SIGNATURES.items() if start.startswith(mark)), "text")


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[IO[bytes]]:
    """A seekable binary file. `-` is standard input."""
    try:
        if path == Path("-"):
            if sys.stdin.isatty():
                raise UserError("Nothing is piped to standard input. Give a file's path.")
            with _spooled(sys.stdin.buffer, options) as file:
                yield file
        elif path.is_dir():
            raise UserError(f"{str(path)!r} is a folder. Give the path of one data file.")
        else:
            with path.open("rb") as file:
                if file.seekable():
                    limits.check("bytes", path.stat().st_size, options)
                    yield file
                else:
                    with _spooled(file, options) as copy:
                        yield copy
    except FileNotFoundError:
        raise UserError(f"There is no file {str(path)!r}. Check the path.") from None
    except OSError as error:
        raise UserError(f"Cannot read {str(path)!r}: {error.strerror or error}.") from error


@contextmanager
def unpacked(file: IO[bytes], options: ReadOptions) -> Iterator[IO[bytes]]:
    """The file itself, or what it holds if it is gzipped."""
    if form_of(file) != "gzip":
        yield file
        return
    try:
        with gzip.open(file) as packed, _spooled(cast(IO[bytes], packed), options) as content:
            yield content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged("gzip file", error) from error


def damaged(what: str, error: BaseException) -> UserError:
    cause = ascii(str(error).partition("\n")[0][:100])[1:-1]
    return UserError(f"The {what} is damaged or cut short ({cause}). Save or download it again.")


def chunks(stream: IO[bytes], options: ReadOptions) -> Iterator[bytes]:
    """The stream in pieces, refused as soon as it has too many bytes or lines."""
    size, lines, is_text = 0, 0, False
    while chunk := stream.read(CHUNK):
        is_text = is_text if size else _form(chunk) == "text"
        size += len(chunk)
        limits.check("bytes", size, options)
        if is_text:
            lines += count_line_ends(chunk)
            limits.check("rows", lines - limits.head_size(options), options)
            if len(chunk) == CHUNK and b"\n" not in chunk and b"\r" not in chunk:
                raise UserError("A line is over 16 MB long. Save the table with one row a line.")
        yield chunk


def count_line_ends(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    pieces = (codes[start : start + CHUNK] for start in range(0, len(codes), CHUNK))
    return sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)


@contextmanager
def _spooled(stream: IO[bytes], options: ReadOptions) -> Iterator[IO[bytes]]:
    # On disk, so that a stream past the limit is refused without having filled the memory.
    with ExitStack() as stack:
        with _in_temporary_folder():
            copy = tempfile.TemporaryFile()  # noqa: SIM115
        stack.callback(_close_quietly, copy)
        for chunk in chunks(stream, options):
            with _in_temporary_folder():
                copy.write(chunk)
                copy.flush()
        copy.seek(0)
        yield copy


def _close_quietly(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()


@contextmanager
def _in_temporary_folder() -> Iterator[None]:
    """Tells a failure to write the copy from a failure to read the original."""
    try:
        yield
    except OSError as error:
        raise ReportError(
            f"The table is unpacked in the temporary folder, which is full or cannot be used "
            f"({error.strerror}). Free some space there, or set TMPDIR to another folder."
        ) from error
