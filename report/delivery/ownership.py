"""Tells the files that featreport wrote from everyone else's."""

import hashlib
import logging
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

STATE = ".featreport"
"""The hidden folder, inside each output folder, that holds featreport's own records."""

_HEAD_BYTES = 1000
# How each file starts, once quotes and white space are taken out: a spreadsheet that saves a CSV
# again changes both.
_OPENINGS = {
    "results.json": rb"\{format:\d+,data:\{source:\{name:",
    "features.csv": rb"feature,verdict,reason,group,direction,from,to,effect,effect_low,",
    "scores.csv": rb"model,part,[a-z_2,]+baseline,train,",
    "predictions.csv": rb"row,(time,)?part,actual,baseline",
    "ledger.csv": rb"ticker,for,value,low,high,base_session,base,method,",
    ".html": rb".*<metaname=generatorcontent=featreport>",
}


class Author(Enum):
    NOBODY = auto()
    """There is no such file."""
    FEATREPORT = auto()
    EDITED = auto()
    """featreport wrote it, and someone has changed it since."""
    SOMEONE_ELSE = auto()


def author_of(path: Path) -> Author:
    if path.is_symlink() or path.is_dir():
        return Author.SOMEONE_ELSE
    try:
        return _author_of_file(path)
    except (FileNotFoundError, NotADirectoryError):  # also if another run has just moved it
        return Author.NOBODY


def _author_of_file(path: Path) -> Author:
    digest, record = checksum(path), record_path(path.parent)
    if record.exists() and digest in record.read_text("ascii", "replace").split():
        return Author.FEATREPORT
    if not _bears_our_mark(path):
        return Author.SOMEONE_ELSE
    # The first release kept no record, so its files are known by their content alone.
    return Author.EDITED if record.exists() else Author.FEATREPORT


def record_of(own: Iterable[Path], new: Iterable[bytes]) -> bytes:
    """The checksums of the files in place and of those about to replace them, so that the record
    is true at whatever point the writing stops."""
    checksums = {*map(checksum, own), *(hashlib.sha256(content).hexdigest() for content in new)}
    return "".join(f"{line}\n" for line in sorted(checksums)).encode()


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def record_path(folder: Path) -> Path:
    return folder / STATE / "checksums"


def _bears_our_mark(path: Path) -> bool:
    if path.suffix == ".pdf":
        return _pdf_creator(path) == "featreport"
    opening = _OPENINGS.get(path.name.replace(".earlier", "")) or _OPENINGS.get(path.suffix)
    with path.open("rb") as stream:
        head = re.sub(rb'^\xef\xbb\xbf|["\s]', b"", stream.read(_HEAD_BYTES))
    return bool(opening and re.match(opening, head.replace(b";", b",")))


def _pdf_creator(path: Path) -> str | None:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as stream:
            about = PdfReader(stream).metadata
            return about.creator if about else None
    except FileNotFoundError:
        raise
    except Exception:  # pypdf fails in many ways on what is no PDF
        return None
