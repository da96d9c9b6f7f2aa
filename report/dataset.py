"""What a source hands to the analysis."""

from dataclasses import dataclass

import pandas as pd

from report.results.source import Source


@dataclass(frozen=True)
class Dataset:
    frame: pd.DataFrame
    """Typed columns with unique names, on a RangeIndex.

    Numbers are float64 (NaN where missing, never infinite), dates are naive datetime64, and
    everything else is a pandas categorical of strings.
    """
    source: Source
    weights: pd.Series | None = None
    """How much each row counts in fits and scores. By default all count alike."""
    horizon: int = 1
    """How many rows one target spans; overlapping targets are kept out of each other's folds."""
    target_is_change: bool = False
    """If so, "no change" predicts zero, and the target's past is not allowed for again."""
    upcoming: pd.DataFrame | None = None
    """Rows whose target is not known yet, and is to be predicted."""


def as_years(column: pd.Series) -> pd.Series:
    """Dates as a variable: 2020.5 is the middle of 2020, to within a day. Numbers stay."""
    if column.dtype.kind != "M":
        return column
    return 2000 + (column - pd.Timestamp(2000, 1, 1)) / pd.Timedelta(days=365.2425)
