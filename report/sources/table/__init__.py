"""Tables from files and DataFrames, typed column by column."""

import hashlib
from pathlib import Path

import pandas as pd

from report.config.reading import ReadOptions
from report.dataset import Dataset
from report.errors import UserError
from report.results.source import Source
from report.sources.table.names import find_column

__all__ = ["find_column", "from_frame", "read_table"]


def read_table(path: Path, options: ReadOptions) -> Dataset:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    else:
        head = b"" if path.suffix == ".gz" else path.read_bytes()[:2000]
        stacked = b"\nTicker," in head
        frame = pd.read_csv(
            path,
            sep=";" if head.count(b";") > head.count(b",") else ",",
            skiprows=[1, 2] if stacked else None,
            float_precision="round_trip",
        ).rename(columns={"Unnamed: 0": "row names"} | ({"Price": "Date"} if stacked else {}))
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Dataset(from_frame(frame, options).frame, Source(name=path.name, sha256=digest))


def from_frame(frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    columns = {}
    for name, column in frame.reset_index(drop=True).items():
        if column.dtype.kind in "iuf":
            column = column.astype(float)
        elif column.astype(str).str.match(r"\d{4}-\d\d-\d\d").all():
            column = pd.to_datetime(column.astype(str).str[:10])
        else:
            column = column.astype("str").astype("category")
        columns[str(name).strip()] = column
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes()).hexdigest()
    return Dataset(pd.DataFrame(columns), Source(name="", sha256=digest))
