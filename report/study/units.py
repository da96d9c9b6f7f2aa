"""Which rows must stay on one side of every split: a group's, a date's, or copies of a row."""

import numpy as np
import pandas as pd

from report.linear.arrays import Index
from report.study.layout import Layout

SHORT_LIFE = 0.2
"""Groups that typically last less than this share of the period come and go."""
BEYOND_CHANCE = 10
"""Equal rows are copies only if there are this many times more pairs than chance gives."""
FEWEST_DIFFERENT_ROWS, LARGEST_SET = 20, 0.05
"""With fewer different rows, or a larger share all alike, equal rows are what the table is like."""


def find_units(layout: Layout, forward: bool) -> Index:
    """For each of `layout.rows`, its unit's number. Going forward, the numbers rise with time."""
    if layout.group is not None and layout.entities is not None:
        groups = pd.factorize(layout.entities)[0]
        if not forward:
            return groups
        # Groups that come and go are kept whole; those that span the period cannot be.
        lives = pd.Series(layout.moments).groupby(groups)
        if (lives.max() - lives.min()).median() < SHORT_LIFE * layout.moments[-1]:
            return groups
    return layout.moments if forward and layout.time else _copies(layout)


def _copies(layout: Layout) -> Index:
    """Numbers the rows so that exact copies share a number."""
    frame, rows = layout.frame, layout.rows
    names = [name for name in layout.kinds if layout.roles.get(name, "target") == "target"]
    alone, chance_of_match = np.arange(len(rows)), 1.0
    codes = np.zeros(len(rows), dtype=np.int64)
    for name in sorted(names):
        values, levels = pd.factorize(frame[name].to_numpy()[rows], use_na_sentinel=False)
        codes, distinct = pd.factorize(codes * len(levels) + values)
        if len(distinct) == len(rows):
            return alone
        chance_of_match *= np.sum((np.bincount(values) / len(rows)) ** 2)
    # With few possible rows, as in a survey of yes and no, equal rows are not copies.
    sizes = np.bincount(codes)
    by_chance = np.sum(sizes * (sizes - 1.0)) < BEYOND_CHANCE * chance_of_match * len(rows) ** 2
    crowded = len(sizes) < FEWEST_DIFFERENT_ROWS or sizes.max() > max(5, LARGEST_SET * len(rows))
    return alone if by_chance or crowded else codes
