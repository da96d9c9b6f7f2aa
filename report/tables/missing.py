"""Marks and numbers that stand for a missing value."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.labels import label_key
from report.tables.cells import Floats, Text, blank_out, flags, matches
from report.tables.log import Log

IN_TEXT = frozenset(
    {"N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "?"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
"""Marks that are no one's category. NA (Namibia), None and a dash may well be."""

_WORDS = ("na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "none", "nil", "missing", "nd", "n.d.")
AMONG_VALUES = frozenset(
    IN_TEXT
    | {spell(word) for word in _WORDS for spell in (str.lower, str.upper, str.title)}
    | {"NaT", ".", "..", "...", "…", "-", "--", "---", "–", "—", ":", "*", "없음", "결측"}
)


def without_marks(text: Text, marks: Iterable[str]) -> tuple[Text, Text]:
    """The column with the marks emptied, and the cells that held one."""
    marked = pc.is_in(text, pa.array(marks, text.type))
    return blank_out(text, flags(marked)), text.filter(marked)


def without_given_marks(name: str, text: Text, options: ReadOptions) -> tuple[Text, Text]:
    """The same for `read.missing`, in whatever case or width a mark is typed."""
    marks, keys = set(options.missing), set(map(label_key, options.missing))
    if marks and name not in options.text:
        words = text.filter(~matches(text, r"^-?\d")).unique().drop_null()
        marks |= {word for word in words.to_pylist() if label_key(word) in keys}
    return without_marks(text, marks)


def note_marks(name: str, marked: Text, log: Log) -> None:
    log.note("missing_marks", name, count=len(marked), marks=frozenset(marked.unique().to_pylist()))


def clear_sentinels(columns: dict[str, Floats], options: ReadOptions, log: Log) -> None:
    """Replace numbers such as -999 by NaN, in new arrays."""
    if options.sentinels is None:
        found = _evident_sentinels(columns)
    else:
        found = [(name, value) for name in columns for value in options.sentinels]
    for name, value in found:
        if (held := columns[name] == value).any():
            columns[name] = np.where(held, np.nan, columns[name])
            log.note("sentinel", name, count=int(held.sum()), value=f"{value:.15g}")


def new_codes(values: Floats, low: float, high: float, proven: Collection[float]) -> list[float]:
    """The codes among new values of a column that ran from `low` to `high`."""
    lying_apart = values[values < (0 if low >= 0 else low - 3 * (high - low))]
    suspects = filter(_spelt_like_code, np.unique(lying_apart).tolist())
    return [value for value in suspects if value <= -999 or value in proven]


def _spelt_like_code(value: float) -> bool:
    return value <= -99 and re.fullmatch(r"-(99+(\.9+)?|[2-9]00)", f"{value:.15g}") is not None


def _evident_sentinels(columns: dict[str, Floats]) -> list[tuple[str, float]]:
    """Lowest values that are spelt like a code and lie far below all the others.

    -999 and longer runs of nines need one such column. -99 and round hundreds may be real
    amounts, so they must recur in two and three. A proven code also counts in the table's other
    columns, where it is the only negative value.
    """
    suspects = []
    proofs: Counter[float] = Counter()
    for name, values in columns.items():
        lowest = float(np.fmin.reduce(values))
        if not _spelt_like_code(lowest):
            continue
        rest = values[values > lowest]
        if not len(rest):
            suspects.append((name, lowest))
            continue
        recurs = (values == lowest).sum() > 1
        # Among gains and losses, one large loss is likelier than one code.
        apart = rest.min() - lowest > np.ptp(rest) * (1 if recurs or rest.min() >= 0 else 3)
        if apart or rest.min() >= 0:
            suspects.append((name, lowest))
        if apart and len(np.unique(rest)) >= 10:
            proofs[lowest] += 6 if lowest <= -999 else int(recurs) * (3 if lowest > -100 else 2)
    return [(name, value) for name, value in suspects if proofs[value] >= 6]
