"""Rows that add up other rows: a grand total, and the subtotals of a pivot table."""

import numpy as np
import pandas as pd

from report.sources.table.cells import Floats, Mask
from report.sources.table.log import Log

SEEN_COLUMNS = 20
MOST_LEVELS = 3
"""Of subtotals within subtotals, the grand total included."""
ROUNDING = 2e-3
"""Published parts are rounded, so they may miss their total by this share."""
FEWEST_VALUES = 10
"""Among fewer different values, as in ratings or waves 1, 2, 3, sums fit by chance or design."""

TOTAL = (
    r"(grand |sub-? ?)?totals?|sum|summe|gesamt|(gesamt)?ergebnis"
    r"|[합총소] ?계|총합계?|계|[合総总小][計计]"
)
_TOTAL_LABEL = rf"((.* )?({TOTAL}|요약):?$|(sub-?)?totals?\b)"


def without_totals(frame: pd.DataFrame, log: Log) -> pd.DataFrame:
    for find in (_labelled_totals, _subtotals, _grand_total):
        if (totals := find(frame)).any():
            log.note("totals", count=int(totals.sum()))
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
    """Rows called Total or East Total, if their amounts or their blank labels bear that out."""
    totals, labels = np.zeros(len(frame), dtype=bool), _columns(frame, "O")
    for column in labels:
        names = column.cat.categories
        named = column.isin(names[names.str.match(_TOTAL_LABEL, case=False)]).to_numpy() & ~totals
        parts = ~named & ~totals
        if (
            named.any()
            and parts.any()
            and (
                any(_sum_up(values[named], values[parts]) for values in _amounts(frame))
                or any(_blank_only_in(named, parts, other.isna().to_numpy()) for other in labels)
            )
        ):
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


def _blank_only_in(named: Mask, parts: Mask, blank: Mask) -> bool:
    """A total of averages adds up nothing, but it has no item of its own either."""
    return bool(blank[named].all() and not blank[parts].any() and named.sum() < parts.sum())


def _subtotals(frame: pd.DataFrame) -> Mask:
    """Whatever their labels: rows such that the whole table is runs, each with its sum."""
    totals = np.zeros(len(frame), dtype=bool)
    for values in _amounts(frame):
        if len(pd.unique(values[:1000])) < min(FEWEST_VALUES, len(values) / 2 + 1):
            continue
        for depth in range(MOST_LEVELS, 0, -1):
            for order in (slice(None), slice(None, None, -1)):
                if found := _leading_totals(values[order], depth):
                    totals[order][found] = True
                    return totals
    return totals


def _leading_totals(values: Floats, depth: int) -> list[int]:
    """The places of the totals, if each stands before its parts, `depth` levels deep."""
    sums: list[int] = []
    # Totals of one part. They are no evidence, since any row may equal the next.
    copies: list[int] = []

    def end_of_run(start: int, depth: int) -> int | None:
        at, left, parts = start + 1, float(values[start]), 0
        # A part belongs to the run while it brings the sum nearer to the total.
        while at < len(values) and abs(left - (part := np.nan_to_num(values[at]))) <= abs(left):
            left, parts = left - part, parts + (part != 0)
            if (end := at + 1 if depth == 1 else end_of_run(at, depth - 1)) is None:
                return None
            at = end
        (sums if parts > 1 else copies).append(start)
        hopeless = len(copies) > len(sums) + FEWEST_VALUES
        return at if abs(left) <= ROUNDING * values[start] and not hopeless else None

    end: int | None = 0
    while end is not None and end < len(values):
        end = end_of_run(end, depth) if values[end] > 0 else None
    different = len(set(values[sums]))
    proven = end is not None and different > max(1, len(copies), len(sums) / 2)
    return sums + copies if proven else []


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
