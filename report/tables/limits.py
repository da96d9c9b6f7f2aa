"""Limits on a table's size, checked before the memory is spent."""

from typing import Literal

from report.config.reading import ReadOptions
from report.errors import UserError

Measure = Literal["bytes", "text", "rows", "columns", "cells", "categories"]

HEAD_ROWS = 120


def head_size(options: ReadOptions) -> int:
    """How many rows are searched for the header; they may not be rows of data."""
    return HEAD_ROWS + max(options.header_row or 0, options.first_row or 0)


def check(measure: Measure, size: int, options: ReadOptions, subject: str = "The table") -> None:
    limit = getattr(options, f"max_{measure}")
    if size > limit:
        unit = {"bytes": "bytes, uncompressed", "text": "bytes of text"}.get(measure, measure)
        raise UserError(
            f"{subject} has more than {limit:,} {unit}. "
            f"Use less data, or raise the limit with --set read.max_{measure}=N."
        )


def check_shape(rows: int, columns: int, options: ReadOptions) -> None:
    check("rows", rows, options)
    check("columns", columns, options)
    check("cells", rows * columns, options)
