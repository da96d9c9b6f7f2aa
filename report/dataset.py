"""What a source hands to the analysis."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from report.results.market import Market
from report.results.source import Source


@dataclass(frozen=True)
class Quoted:
    """What is particular to a table made from prices."""

    market: Market
    target: str
    time: str
    upcoming: pd.DataFrame
    """One row: the features of the session to forecast."""
    session: date
    moves: pd.DataFrame
    """For each row of the frame: the `base` price, and `change`, `gap`, `volatility` in percent."""
    volatility: float
    """As known for the session to forecast."""
    horizon: int = 1
    """How many rows one target spans; overlapping targets are kept out of each other's folds."""
    returns: bool = True
    """Whether the target is a change, so that "no change" predicts zero."""


@dataclass(frozen=True)
class Dataset:
    frame: pd.DataFrame
    """Typed columns with unique names, on a RangeIndex.

    Numbers are float64 (NaN where missing, never infinite), dates are naive datetime64, and
    everything else is a pandas categorical of strings.
    """
    source: Source
    quoted: Quoted | None = None
