"""How many rows each kind of work looks at in a tall table. The manual lists those that show."""

import numpy as np

from report.linear.arrays import Index

PREVIEW_ROWS = 5000
"""Enough to see how columns relate: a correlation is then known to about 0.014."""
SEARCH_ROWS = 30_000
"""For a fit in a fold or resample whose rows cannot be reduced. The final fit has them all."""
BLOCK_ROWS = 32_768
"""Encoded at a time, so that a tall table is never held twice."""
VERDICT_CELLS, FEWEST_VERDICT_ROWS, MOST_VERDICT_ROWS = 1_500_000, 10_000, 100_000
"""Each feature brings a dozen curves, so the more features, the fewer rows."""


def subsample(rows: Index, most: int) -> Index:
    """At most `most` of the rows, in their order; drawn at random, so as to follow no cycle."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


def verdict_rows(features: int) -> int:
    return int(np.clip(VERDICT_CELLS // features, FEWEST_VERDICT_ROWS, MOST_VERDICT_ROWS))
