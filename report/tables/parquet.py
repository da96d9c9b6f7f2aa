"""Parquet, read a few columns at a time so that the table is never held twice."""

import re
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from report.config.reading import ReadOptions
from report.tables import files, limits
from report.tables.cells import Cells
from report.tables.frames import columns_of, flat_names, index_cells
from report.tables.log import Log

BATCH_CELLS, DELTA_ROWS = 4_000_000, 1024


def read_parquet(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    try:
        return _cells(file, options, log)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise files.damaged("Parquet file", error) from error


def _cells(file: IO[bytes], options: ReadOptions, log: Log) -> Cells:
    metadata = pq.read_metadata(file)
    limits.check_shape(metadata.num_rows, metadata.num_columns, options)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    limits.check("bytes", size, options)
    # Asking for a period's Arrow type makes pandas register it, which reading it back needs.
    pa.array(pd.PeriodIndex([], freq="M"))
    schema = metadata.schema.to_arrow_schema()
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = []
    for field in schema:
        if pa.types.is_nested(field.type):
            log.note("nested", field.name)
        elif field.name not in index:
            names.append(field.name)
    names = list(dict.fromkeys(names))
    # Repeated strings are stored once, so their full size is known only after reading them so.
    strings = {field.name for field in schema if re.search("(string|binary)$", str(field.type))}
    # Arrow cannot do that for delta-encoded strings, which are measured a batch at a time instead.
    deltas = strings & _delta_encoded(metadata)
    strings -= deltas
    reader = pq.ParquetFile(file, metadata=metadata, read_dictionary=strings, pre_buffer=False)
    for name in deltas:
        for batch in reader.iter_batches(DELTA_ROWS, columns=[name], use_threads=False):
            size += batch.nbytes
            limits.check("bytes", size, options)

    cells, labels = Cells([], []), []
    step = BATCH_CELLS // max(metadata.num_rows, 1) + 1
    for start in range(0, len(names), step):
        table = reader.read(
            names[start : start + step], use_threads=False, use_pandas_metadata=not start
        )
        for at, name in enumerate(table.column_names):
            if name in strings:
                size += sum(map(_unpacked_size, table[at].chunks))
                limits.check("bytes", size, options)
                table = table.set_column(at, name, table[at].cast(pa.large_string()))
        frame = table.to_pandas(date_as_object=False, use_threads=False)
        if not start:
            cells = index_cells(frame.index, names, options, log)
        labels += list(frame.columns)
        cells.columns += columns_of(frame, options, log)
    cells.names += flat_names(labels)
    return cells


def _delta_encoded(metadata: pq.FileMetaData) -> set[str]:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return {chunk.path_in_schema for chunk in chunks if "DELTA" in " ".join(chunk.encodings)}


def _unpacked_size(strings: pa.DictionaryArray) -> int:
    lengths = pc.binary_length(strings.dictionary).take(strings.indices)
    return int(pc.sum(lengths, min_count=0).as_py())
