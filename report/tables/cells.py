"""Columns of text on their way to being typed, and the few operations that all steps share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Text: TypeAlias = pa.ChunkedArray
"""Strings, null where the cell is empty."""
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Moments: TypeAlias = NDArray[np.datetime64]
Typed: TypeAlias = Floats | Moments | pd.Categorical

PADDING = " \t\r\n\x00\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass
class Cells:
    """A table's body. A column is text, or has a type already that its source gave it."""

    names: list[str]
    columns: list[Any]
    separator: str | None = None
    """None unless the source is delimited text."""
    typed: bool = False
    """Whether the source gave some columns a type, so that the others are text by choice."""
    bare_na: bool = False
    """Whether text is quoted and NA is not, which is how R writes a missing value."""


def flags(found: Text) -> Mask:
    return np.asarray(found.fill_null(False))


def matches(text: Text, pattern: str) -> Mask:
    return flags(pc.match_substring_regex(text, pattern))


def filled(text: Text) -> Mask:
    return np.asarray(text.is_valid())


def blank_out(text: Text, where: Mask) -> Text:
    return pc.if_else(pa.array(where), None, text) if where.any() else text


def trimmed(text: Text) -> Text:
    text = pc.utf8_trim(text, PADDING)
    return blank_out(text, flags(pc.equal(pc.binary_length(text), 0)))


def distinct(text: Text) -> tuple[list[str], NDArray[np.intp]]:
    """The different values, and each cell's place among them; -1 where it is empty."""
    coded = text.dictionary_encode().combine_chunks()
    return coded.dictionary.to_pylist(), np.asarray(coded.indices.fill_null(-1), dtype=np.intp)


def each(text: Text, read: Callable[[str], Any], dtype: str) -> NDArray[Any]:
    """`read` of every cell, called once for each different value. None is NaN or NaT."""
    values, places = distinct(text)
    return np.array([*map(read, values), None], dtype=dtype)[places]


def example(text: Text, where: Mask) -> str:
    """The first such cell, quoted for a message."""
    return repr(text[int(where.argmax())].as_py()[:40])
