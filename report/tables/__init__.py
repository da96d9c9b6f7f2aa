"""Tables from files and DataFrames, typed column by column.

A file's form gives rows (`delimited`, `workbooks`), `header` and `body` find the data among them,
and `kinds` types each column. `parquet` and `frames` start at that last step.
"""

import hashlib
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from report.config.reading import ReadOptions
from report.dataset import Dataset
from report.errors import UserError
from report.results.source import Source
from report.tables import files, limits
from report.tables.cells import Cells
from report.tables.frames import frame_cells
from report.tables.kinds import typed_frame
from report.tables.log import Log
from report.tables.names import as_typed, find_column
from report.tables.new_rows import RowReader

__all__ = ["RowReader", "find_column", "from_frame", "read_table"]


def read_table(path: Path, options: ReadOptions) -> Dataset:
    """The table in a file. `Path("-")` is standard input."""
    log = Log()
    name = "stdin" if path == Path("-") else as_typed(path.name)
    with files.opened(path, options) as file:
        digest = hashlib.sha256()
        for chunk in files.chunks(file, options):
            digest.update(chunk)
        try:
            with files.unpacked(file, options) as content:
                frame = typed_frame(_cells(content, options, log), options, log)
        except UserError as error:
            raise UserError(f"{name}: {error}") from error
        except MemoryError:
            raise UserError(f"{name}: The table does not fit in memory. Use less data.") from None
    pa.default_memory_pool().release_unused()
    return Dataset(frame, Source(name=name, sha256=digest.hexdigest(), decisions=log.decisions()))


def from_frame(frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    """A typed copy of a user's frame."""
    log = Log()
    limits.check_shape(*frame.shape, options)
    typed = typed_frame(frame_cells(frame, options, log), options, log)
    digest = hashlib.sha256(repr(list(typed.columns)).encode())
    digest.update(pd.util.hash_pandas_object(typed, index=False).to_numpy().tobytes())
    return Dataset(typed, Source(name="", sha256=digest.hexdigest(), decisions=log.decisions()))


def _cells(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    # Each form's library is loaded only for a file of that form.
    match files.form_of(file):
        case "parquet":
            from report.tables.parquet import read_parquet

            return read_parquet(file, options, log)
        case "zip" | "xls":
            from report.tables.workbooks import read_workbook

            return read_workbook(file, options, log)
        case _:
            from report.tables.delimited import read_delimited

            files.refuse_other_forms(file)
            return read_delimited(file, options, log)
