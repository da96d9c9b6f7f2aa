"""Rows that add up other rows: a grand total, and the subtotals of a pivot table."""

import numpy as np
import pandas as pd

from report.tables.cells import Floats, Mask
from report.tables.log import Log
from report.tables.outline import heading_rows, with_headings_as_labels
from report.tables.subtotals import ROUNDING, leading_totals

SEEN_COLUMNS = 20
MOST_LEVELS = 3
"""Of subtotals within subtotals, the grand total included."""
FEWEST_VALUES = 10
"""Among fewer different values, as in ratings or waves 1, 2, 3, sums fit by chance or design."""

TOTAL = (
    r"(grand |sub-? ?)?totals?|sum|summe|gesamt|(gesamt)?ergebnis"
    r"|[합총소] ?계|총합계?|계|[合総总小集][計计]|汇总"
)
_TOTAL_LABEL = rf"((.* )?({TOTAL}|요약):?$|(sub-?)?totals?\b)"


def without_totals(frame: pd.DataFrame, log: Log) -> pd.DataFrame:
    for find in (_labelled_totals, _subtotals, heading_rows, _grand_total):
        if (totals := find(frame)).any():
            log.note("totals", count=int(totals.sum()))
            if totals[0] and totals.sum() > 1 and find is not _labelled_totals:
                frame = with_headings_as_labels(frame, totals, log)
            frame = frame[~totals].reset_index(drop=True)
            for name in frame.select_dtypes("category"):
                frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _columns(frame: pd.DataFrame, kind: str) -> "list[pd.Series]":
    places = np.flatnonzero([dtype.kind == kind for dtype in frame.dtypes])[:SEEN_COLUMNS]
    return [frame.iloc[:, int(at)] for at in places]


def _amounts(frame: pd.DataFrame) -> list[Floats]:
    return [column.to_numpy() for column in _columns(frame, "f")]


def _labelled_totals(frame: pd.DataFrame) -> Mask:
    """Rows called Total or East Total, if their amounts or their places bear that out."""
    totals, labels = np.zeros(len(frame), dtype=bool), _columns(frame, "O")
    for column in labels:
        names = column.cat.categories
        named = column.isin(names[names.str.match(_TOTAL_LABEL, case=False)]).to_numpy() & ~totals
        parts = ~named & ~totals
        if not named.any() or not parts.any():
            continue
        adds_up = any(_sum_up(values[named], values[parts]) for values in _amounts(frame))
        if adds_up or _close_their_runs(column, named, labels):
            totals |= named
    return totals


def _sum_up(totals: Floats, parts: Floats) -> bool:
    """Each level of totals adds up all the parts once."""
    with np.errstate(all="ignore"):
        levels = np.nansum(totals) / np.nansum(parts)
        larger = np.nansum(np.abs(totals)) / len(totals) > 1.5 * np.nansum(np.abs(parts)) / len(
            parts
        )
    whole = np.arange(1, MOST_LEVELS + 1)
    return bool(larger and np.isclose(levels, whole, rtol=ROUNDING / 4).any())


def _close_their_runs(column: pd.Series, named: Mask, labels: list[pd.Series]) -> bool:
    """A total of averages adds up nothing. But it has no item of its own, and it names its run."""
    if not any((other.isna().to_numpy() == named).all() for other in labels):
        return False
    latest = column.mask(named).ffill()[named]
    names_run = (
        str(total).startswith(f"{run} ") for total, run in zip(column[named], latest, strict=True)
    )
    return sum(names_run) >= max(2, named.sum() - 1)


def _subtotals(frame: pd.DataFrame) -> Mask:
    """Whatever their labels: rows such that the whole table is runs, each with its sum."""
    totals = np.zeros(len(frame), dtype=bool)
    for values in _amounts(frame):
        if len(pd.unique(values[:1000])) < min(FEWEST_VALUES, len(values) / 2 + 1):
            continue
        for depth in range(MOST_LEVELS, 0, -1):
            for order in (slice(None), slice(None, None, -1)):
                if found := leading_totals(values[order], depth):
                    totals[order][found] = True
                    return totals
    return totals


def _grand_total(frame: pd.DataFrame) -> Mask:
    """A first or last row, whatever its label. One row must prove it in several columns."""
    totals, columns = np.zeros(len(frame), dtype=bool), _amounts(frame)
    for end, rest in ((-1, slice(None, -1)), (0, slice(1, None))):
        sums = sum(_adds_up(column[end], column[rest]) for column in columns)
        if sums >= 2 and 2 * sums >= sum(column[end] > 0 for column in columns):
            totals[end] = True
            break
    return totals


def _adds_up(total: float, parts: Floats) -> bool:
    # Only among positive amounts is a match beyond chance.
    if not len(parts) or not total > np.fmax.reduce(parts) or (parts < 0).any():
        return False
    with np.errstate(over="ignore"):
        # In a doubling series, such as doses or sizes, every row adds up those before it.
        if np.isclose(2 * np.fmax.reduce(parts), total, rtol=1e-4, atol=0):
            return False
        return bool((parts > 0).sum() >= 5 and abs(np.nansum(parts) - total) <= 1e-4 * total)
