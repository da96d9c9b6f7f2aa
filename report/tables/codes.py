"""Digits that name something rather than measure it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from report import column_names
from report.tables.cells import Floats, Text, filled, matches
from report.tables.spellings import looks_like_date

FEW_IDS = 30


def is_code(text: Text, values: Floats) -> bool:
    """Whether these are strings of digits that a number would spoil, such as 005930."""
    if (np.floor(values[:20]) < values[:20]).any():
        return False
    padded = matches(text, r"^0\d+$")
    if not padded.any() or (np.floor(values) < values).any():
        return loses_digits(text, values)
    # A lone 05 among longer numbers is a slip.
    lengths = np.asarray(pc.binary_length(text).fill_null(0))
    return bool(padded.sum() > 1 or lengths[padded][0] >= np.median(lengths[lengths > 0]))


def loses_digits(exact: Text, values: Floats) -> bool:
    """Whether long whole numbers that differ have become the same float."""
    if not 2**53 <= np.fmax.reduce(np.abs(values)) < np.inf:
        return False
    return bool(pc.count_distinct(exact).as_py() > len(np.unique(values[~np.isnan(values)]))) and (
        not matches(exact.cast(pa.string()), r"[.eE]").any()
    )


def has_even_digits(text: Text) -> bool:
    """Whether every cell has equally many digits, three or more, as postal codes have."""
    first = next(iter(text.drop_null()[:1].to_pylist()), "")
    return bool(
        2 < len(first) < 100
        and matches(text, rf"^\d{{{len(first)}}}$").sum() == filled(text).sum()
        and not looks_like_date(first)
    )


def named_codes(name: str, values: Floats) -> Text | None:
    """The labels, if whole numbers recur under a name such as zip or store_id."""
    coded = column_names.CODE.search(name)
    if not coded and not column_names.ID.search(name):
        return None
    known = values[~np.isnan(values)]
    if (known % 1).any() or (np.abs(known) >= 2**53).any():
        return None
    different = len(pd.unique(known))
    if different == len(known) or (not coded and different >= FEW_IDS):
        return None
    return pa.chunked_array([pa.array(values, from_pandas=True).cast(pa.int64()).cast(pa.string())])
