"""Labels that are written once for a run of rows, as pivot tables write them."""

from itertools import pairwise

import pandas as pd

from report.sources.table.log import Log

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


def _heads_runs(column: pd.Series, inner: pd.Series, outer: list[pd.Series], proven: bool) -> bool:
    """Each label heads one run, and the next column lists items that come round run after run."""
    heads = column.notna()
    if not heads.iloc[0] or heads.sum() < 2 or heads.mean() > 1 - BLANK_SHARE:
        return False
    paths = pd.concat([*outer, column.ffill()], axis=1)
    if paths[heads].duplicated().any() or inner[heads].hasnans:
        return False
    items = inner.notna()
    listed_once = not pd.concat([paths, inner], axis=1)[items].duplicated().any()
    return proven or (listed_once and inner.nunique() <= 0.6 * items.sum())
