"""A feature's rows in a few well-filled bins."""

from math import isqrt

import numpy as np

from report.linear.arrays import Index, Vector
from report.study.encoding import level_codes
from report.study.study import Study

FEWEST_BINS, MOST_QUANTILES, MOST_LEVELS = 3, 12, 24
ROWS_A_CELL = 15


def values_of(study: Study, feature: int, rows: Index) -> Vector:
    """A number's values or a category's level numbers, with NaN for gaps."""
    name = study.encoder.features[feature]
    column = study.layout.frame[name].iloc[rows]
    if levels := study.encoder.levels.get(name):
        codes = level_codes(column, levels)
        return np.where(codes < 0, np.nan, codes)
    return np.asarray(column, dtype=float)


def is_category(study: Study, feature: int) -> bool:
    return feature >= len(study.encoder.numbers)


def binned(values: Vector, category: bool, most: int | None = None) -> Index:
    """Each row's bin, in the values' order; -1 for a gap or a rare level. By default there are so
    few that two features' bins can be crossed."""
    most = most or int(np.clip(isqrt(len(values) // ROWS_A_CELL), FEWEST_BINS, MOST_LEVELS))
    known, codes = ~np.isnan(values), np.full(len(values), -1)
    distinct, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if category or len(distinct) <= most:
        common = np.sort(np.argsort(-counts, kind="stable")[:most])
        numbers = np.full(len(distinct), -1)
        numbers[common] = np.arange(len(common))
    else:
        middles = (np.cumsum(counts) - counts / 2) / counts.sum()
        numbers = np.unique((middles * min(most, MOST_QUANTILES)).astype(int), return_inverse=True)[
            1
        ]
    codes[known] = numbers[places]
    return codes


def cell_means(cells: Index, values: Vector, count: int, fewest: int) -> Vector:
    """NaN for a cell of too few rows. Rows in cell -1 are left out."""
    inside = cells >= 0
    sizes = np.bincount(cells[inside], minlength=count)
    sums = np.bincount(cells[inside], values[inside], count)
    return np.asarray(sums / np.where(sizes >= fewest, sizes, np.nan))
