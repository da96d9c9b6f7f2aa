"""Pivot tables' outlines: a label that is written once for a run of rows, or above it."""

from itertools import pairwise

import numpy as np
import pandas as pd

from report.tables.cells import Mask
from report.tables.log import Log

MOST_LEVELS = 4
BLANK_SHARE = 0.3
"""With fewer blanks than this, they are more likely gaps than repeats that were left out."""


def with_outline_filled(frame: pd.DataFrame, had_totals: bool, log: Log) -> pd.DataFrame:
    """Fills down the first columns, where a blank can only mean "as above"."""
    filled: dict[str, pd.Series] = {}
    for name, inner in pairwise(frame.columns[: MOST_LEVELS + 1]):
        column = frame[name]
        if column.dtype.kind != "O":
            break
        if column.hasnans:
            if not _heads_runs(column, frame[inner], list(filled.values()), had_totals):
                break
            log.note("filled_down", name, count=int(column.isna().sum()))
            column = column.ffill()
            frame = frame.assign(**{name: column})
        filled[name] = column
    return frame


def heading_rows(frame: pd.DataFrame) -> Mask:
    """Rows that each head a run of items and hold nothing, or the run's average.

    The items are in the second column, which is blank on those rows; or, in a compact table, in
    the first, where only the headings do not recur.
    """
    none = np.zeros(len(frame), dtype=bool)
    if frame.shape[1] < 2 or frame.dtypes.iloc[0].kind != "O":
        return none
    first, second = frame.iloc[:, 0], frame.iloc[:, 1]
    if second.dtype.kind == "O":
        items, heads = second, (second.isna() & first.notna()).to_numpy()
    else:
        items, heads = first, ~first.duplicated(keep=False).to_numpy()
    if not heads[0] or heads[-1] or not 2 <= heads.sum() <= len(frame) / 3:
        return none
    run = pd.Series(heads.cumsum())
    if first[heads].duplicated().any() or not _come_round(items[~heads], run[~heads]):
        return none
    numbers = frame.select_dtypes("number").iloc[:, :20]
    runs, values = numbers[~heads].groupby(run[~heads]), numbers[heads].set_axis(run[heads])
    if not len(numbers.columns) or runs.ngroups < heads.sum():
        return none
    outside = (values < runs.min()) | (values > runs.max())
    return none if outside.to_numpy().any() else heads


def with_headings_as_labels(frame: pd.DataFrame, headings: Mask, log: Log) -> pd.DataFrame:
    """Before rows that head their runs are left out, passes their labels on to the runs."""
    for name in frame.columns[:MOST_LEVELS]:
        column = frame[name]
        if column.dtype.kind != "O":
            break
        above = column.where(headings).ffill()
        if column[~headings].isna().all() and above.notna().any():
            log.note("filled_down", name, count=int((~headings).sum()))
            frame = frame.assign(**{name: above})
        elif _holds_headings_and_items(column, headings) and f"{name} (group)" not in frame:
            log.note("headings", f"{name} (group)")
            return pd.concat([above.rename(f"{name} (group)"), frame], axis="columns")
    return frame


def _holds_headings_and_items(column: pd.Series, headings: Mask) -> bool:
    """As the first column of a compact table does."""
    own = column[headings]
    return bool(not column.hasnans and own.is_unique and not own.isin(column[~headings]).any())


def _heads_runs(column: pd.Series, inner: pd.Series, outer: list[pd.Series], proven: bool) -> bool:
    heads = column.notna()
    if not heads.iloc[0] or heads.sum() < 2 or heads.mean() > 1 - BLANK_SHARE:
        return False
    if pd.concat([*outer, column], axis=1)[heads].duplicated().any() or inner[heads].hasnans:
        return False
    return proven or _come_round(inner.dropna(), heads.cumsum()[inner.notna()])


def _come_round(items: pd.Series, run: pd.Series) -> bool:
    """Whether run after run starts a list of much the same items again."""
    if pd.DataFrame({"run": run, "item": items}).duplicated().any():
        return False
    openers = items[~run.duplicated()].value_counts()
    return bool(items.nunique() <= 0.6 * len(items) and openers.max() > openers.sum() / 2)
