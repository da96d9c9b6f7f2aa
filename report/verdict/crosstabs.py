"""The target's plain averages by two features, which show how the two act together."""

from itertools import combinations
from math import isqrt

import numpy as np

from report.column_names import LATITUDE, LONGITUDE
from report.linear.arrays import Index, Matrix, Vector
from report.results.exhibits import rounded
from report.results.verdict import Interaction, Map, Side
from report.study.study import Study
from report.verdict.bins import binned, cell_means, is_category, values_of

FEWEST_IN_CELL = 10
MOST_SIDES, ROWS_A_POINT = 8, 25
MOST_POINTS, MOST_CHARTED_LEVELS, MOST_MAP_CELLS = 24, 6, 28
LIKE_A_STEP = 0.6
"""The part of the two lines' difference that one cut must explain, to be told as a step."""


def cross(
    study: Study, rows: Index, pair: tuple[int, int], y: Vector, outcome: str | None
) -> Interaction | None:
    """None if too few rows are left to draw."""
    values = {at: values_of(study, at, rows) for at in pair}
    # The one with more values runs along the axis; a number does before a category.
    by, along = sorted(pair, key=lambda at: _fineness(values[at], is_category(study, at)))
    names = {at: study.encoder.features[at] for at in pair}
    for east, north in (pair, pair[::-1]):
        is_place = LONGITUDE.search(names[east]) and LATITUDE.search(names[north])
        if is_place and (surface := _map(values[east], values[north], y)):
            return Interaction(
                column=names[east], partner=names[north], outcome=outcome, map=surface
            )

    x, category = values[along], is_category(study, along)
    sides = _sides(values[by], is_category(study, by))
    most = MOST_CHARTED_LEVELS if category else MOST_POINTS
    points = binned(x, category, int(np.clip(len(x) // 2 // ROWS_A_POINT, 3, most)))
    count = int(points.max()) + 1
    cells = np.where((points >= 0) & (sides >= 0), sides * count + points, -1)
    means = cell_means(cells, y, (sides.max() + 1) * count, FEWEST_IN_CELL).reshape(-1, count)
    if not (two := _least_parallel(means, np.bincount(sides[sides >= 0]))):
        return None
    both = np.flatnonzero(~np.isnan(means[list(two)]).all(axis=0))
    at = [float(np.median(x[points == point])) for point in both]
    gaps = np.diff(means[list(two)][:, both], axis=0)[0]
    cut = None if category or not _is_step(gaps) else _cut(x, y, sides, two)

    def side(number: int) -> Side:
        inside = sides == number
        low, high = values[by][inside].min(), values[by][inside].max()
        levels = study.encoder.level_names.get(names[by])
        return Side(
            level=levels[int(low)] if levels else _range(float(low), float(high), number > 0),
            means=[*rounded(means[number, both])],
            step=None
            if cut is None
            else y[inside & (x >= cut)].mean() - y[inside & (x < cut)].mean(),
        )

    levels = study.encoder.level_names.get(names[along])
    # A table has room for a third side, where two lines have not.
    third = sorted({0, 1, 2} - set(two)) if levels and len(means) == 3 else []
    return Interaction(
        column=names[along],
        partner=names[by],
        outcome=outcome,
        at=[levels[int(code)] for code in at] if levels else rounded(at),
        sides=[side(number) for number in (*two, *third)],
        cut=cut,
    )


def _range(low: float, high: float, is_upper: bool) -> tuple[float | None, float | None]:
    if low == high:
        return low, high
    return (low, None) if is_upper else (None, high)


def _fineness(values: Vector, category: bool) -> tuple[bool, bool, int]:
    distinct = len(np.unique(values))
    return distinct > 2, not category, distinct


def _sides(values: Vector, category: bool) -> Index:
    """A category's common levels, or a number's lowest and highest thirds."""
    if category:
        return binned(values, True, MOST_SIDES)
    thirds = binned(values, False, 3)
    return np.where((thirds == 1) & (thirds.max() == 2), -1, np.minimum(thirds, 1))


def _least_parallel(means: Matrix, sizes: Index) -> tuple[int, int] | None:
    """The two lines whose gap varies most, for the rows that they rest on."""
    spreads = {}
    for one, other in combinations(range(len(means)), 2):
        gaps = (means[one] - means[other])[~np.isnan(means[one] - means[other])]
        if len(gaps) > 1:
            spreads[one, other] = gaps.var() / (1 / sizes[one] + 1 / sizes[other])
    return max(spreads, key=spreads.__getitem__, default=None)


def _is_step(gaps: Vector) -> bool:
    gaps = gaps[~np.isnan(gaps)]
    gaps, before = gaps - gaps.mean(), np.arange(1, len(gaps))
    explained = np.cumsum(gaps)[:-1] ** 2 * len(gaps) / before / (len(gaps) - before)
    return len(gaps) > 2 and bool(explained.max() >= LIKE_A_STEP * (gaps @ gaps))


def _cut(x: Vector, y: Vector, sides: Index, two: tuple[int, int]) -> float | None:
    """The round value at which the two sides' steps differ most surely."""
    low, high = np.nanquantile(x, [0.1, 0.9])
    digits = 1 - int(np.floor(np.log10(high - low or 1)))
    best, surest = None, 0.0
    for cut in np.unique(np.nanquantile(x, np.linspace(0.1, 0.9, 41)).round(digits)).tolist():
        corners = [y[(sides == side) & part] for side in two for part in (x < cut, x >= cut)]
        if min(map(len, corners)) >= FEWEST_IN_CELL:
            contrast = np.dot([1, -1, -1, 1], [corner.mean() for corner in corners])
            if (sure := contrast**2 / sum(1 / len(corner) for corner in corners)) > surest:
                best, surest = cut, sure
    return best


def _map(east: Vector, north: Vector, y: Vector) -> Map | None:
    known = ~np.isnan(east + north)
    count = min(MOST_MAP_CELLS, isqrt(int(known.sum()) // FEWEST_IN_CELL))
    if count < 4:
        return None
    ranges = (np.quantile(one[known], [0.005, 0.995]) for one in (north, east))
    edges = [np.linspace(low, high, count + 1) for low, high in ranges]
    sizes, sums = (
        np.histogram2d(north[known], east[known], edges, weights=weights)[0]
        for weights in (None, y[known])
    )
    means = sums / np.where(sizes >= FEWEST_IN_CELL, sizes, np.nan)
    if np.isnan(means).all():
        return None
    return Map(
        x_edges=rounded(edges[1]),
        y_edges=rounded(edges[0]),
        means=[[*rounded(row)] for row in means],
    )
