"""A first or last row that adds up the others, whatever its label."""

import numpy as np
import pandas as pd

from report.sources.table.log import Log

SEEN_COLUMNS = 20


def without_totals(frame: pd.DataFrame, log: Log) -> pd.DataFrame:
    numeric = np.flatnonzero([dtype.kind == "f" for dtype in frame.dtypes])[:SEEN_COLUMNS]
    columns = [frame.iloc[:, int(at)].to_numpy() for at in numeric]
    for end, rest in ((-1, slice(None, -1)), (0, slice(1, None))):
        sums = sum(_adds_up(column[end], column[rest]) for column in columns)
        if sums >= 2 and 2 * sums >= sum(column[end] > 0 for column in columns):
            log.note("totals", count=1)
            frame = frame.iloc[rest].reset_index(drop=True)
            for name in frame.select_dtypes("category"):
                frame[name] = frame[name].cat.remove_unused_categories()
            return frame
    return frame


def _adds_up(total: float, parts: np.typing.NDArray[np.float64]) -> bool:
    # Only among positive amounts is a match beyond chance.
    if not len(parts) or not total > np.fmax.reduce(parts) or (parts < 0).any():
        return False
    with np.errstate(over="ignore"):
        # In a doubling series, such as doses or sizes, every row adds up those before it.
        if np.isclose(2 * np.fmax.reduce(parts), total, rtol=1e-4, atol=0):
            return False
        return bool((parts > 0).sum() >= 5 and abs(np.nansum(parts) - total) <= 1e-4 * total)
