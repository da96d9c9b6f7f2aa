"""DataFrames, whose columns mostly have a type already."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from report.config.reading import ReadOptions
from report.tables.cells import Cells, Text
from report.tables.codes import loses_digits
from report.tables.dates import MOMENT, without_offsets
from report.tables.log import Log
from report.tables.names import tidy


def frame_cells(frame: pd.DataFrame, options: ReadOptions, log: Log) -> Cells:
    names = flat_names(list(frame.columns))
    index = index_cells(frame.index, names, options, log)
    return Cells(index.names + names, index.columns + columns_of(frame, options, log))


def index_cells(index: pd.Index, taken: list[str], options: ReadOptions, log: Log) -> Cells:
    """The index as columns, unless it merely numbers the rows or is among the columns already."""
    levels = [
        index.get_level_values(at) for at, name in enumerate(index.names) if name not in taken
    ]
    levels = [level for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    names = ["" if level.name is None else tidy(str(level.name)) for level in levels]
    columns = [
        _column(name or "Date", pd.Series(level), options, log)
        for name, level in zip(names, levels, strict=True)
    ]
    return Cells(names, columns)


def flat_names(labels: list[Any]) -> list[str]:
    """Stacked names are joined, without a level that is the same throughout, such as one ticker."""
    stacks = [
        [tidy(str(part)) for part in (label if isinstance(label, tuple) else (label,))]
        for label in labels
    ]
    uses = Counter(part for stack in stacks for part in set(enumerate(stack)))
    stacked = sum(all(stack) and len(stack) > 1 for stack in stacks)
    return [
        " ".join(part for at, part in enumerate(stack) if part and uses[at, part] < stacked)
        or " ".join(stack).strip()
        for stack in stacks
    ]


def columns_of(frame: pd.DataFrame, options: ReadOptions, log: Log) -> list[Any]:
    # All floats are taken at once, since pandas is slow to hand out thousands of columns.
    floats = np.array([dtype == np.float64 for dtype in frame.dtypes], dtype=bool)
    block = iter(frame.iloc[:, floats].to_numpy().T)
    names = flat_names(list(frame.columns))
    return [
        next(block) if floats[at] else _column(name, frame.iloc[:, at], options, log)
        for at, name in enumerate(names)
    ]


def _column(name: str, column: "pd.Series[Any]", options: ReadOptions, log: Log) -> Any:
    if column.dtype == object:
        column = column.map(lambda cell: repr(cell) if isinstance(cell, bytes) else cell)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if isinstance(column.dtype, pd.CategoricalDtype) or types.is_bool_dtype(column):
        return _labels(column)
    if column.dtype.kind == "M":
        moments = pd.DatetimeIndex(column)
        local = moments.tz_localize(None).to_numpy(MOMENT)
        if moments.tz is None:
            return local
        offsets = (local - moments.tz_convert(None).to_numpy(MOMENT)) / np.timedelta64(1, "s")
        return without_offsets(name, local, offsets, options, log)
    if column.dtype.kind == "m":
        log.note("durations", name)
        column = column.dt.total_seconds()
    if column.dtype.kind not in "iuf":
        return _text(column)
    values = column.to_numpy(np.float64, na_value=np.nan)
    if column.dtype.kind != "f" and len(values) and loses_digits(pa.array(column), values):
        log.note("codes", name)
        return _labels(column)
    return values


def _labels(column: "pd.Series[Any]") -> pd.Categorical:
    return pd.Categorical(_text(column.astype(object)).to_pandas())


def _text(column: "pd.Series[Any]") -> Text:
    text = pa.array(column.astype("str"), pa.string(), from_pandas=True)
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])
