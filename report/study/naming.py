"""Which levels and classes a report may name, and what it calls the others."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from report.linear.arrays import Array
from report.study.people import is_contact, points_to_someone

FEWEST_NAMED = 5
"""A level with fewer rows may point to a person. Five is the usual rule in official statistics."""
SMALL_TABLE = 100
"""Up to this many rows, most levels are small, and hiding them would leave nothing to report."""


def rare_levels(column: pd.Series, rows: Array) -> frozenset[str]:
    """The levels that too few of these rows have for a report to name them."""
    if len(column) <= SMALL_TABLE:
        return frozenset()
    codes = column.cat.codes.to_numpy()[rows]
    counts = np.bincount(codes[codes >= 0], minlength=len(column.cat.categories))
    return frozenset(column.cat.categories[(counts > 0) & (counts < FEWEST_NAMED)])


def public_names(
    column: str, levels: Iterable[str], hidden: Collection[str], kept: bool
) -> list[str]:
    """Each level as it is; or a number, if it is hidden or points to someone.

    A user who has `kept` the column has said that what looks like names and houses are none.
    """

    def private(level: str) -> bool:
        return level in hidden or (is_contact(level) if kept else points_to_someone(level, column))

    return [f"(#{place})" if private(level) else level for place, level in enumerate(levels, 1)]
