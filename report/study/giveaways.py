"""Measures how nearly each column, by itself, determines the target."""

from math import lgamma, log

import numpy as np

from report.linear.solvers import Array
from report.study.encoding import number_blocks
from report.study.layout import Layout

MOST_ROWS = 5000


def unexplained_alone(
    layout: Layout, rows: Array, numbers: list[str], categories: list[str], persistent: bool
) -> dict[str, float]:
    """The share of the target's variance that each column leaves; 0 gives the target away."""
    # Shuffled, so that tied values do not inherit the file's order.
    rows = np.random.default_rng(0).permutation(rows)[:MOST_ROWS]
    y = layout.y[rows, None]
    if layout.classes:
        y = (y == np.arange(len(layout.classes))).astype(float)
        orders = lgamma(len(y) + 1) - sum(lgamma(count + 1) for count in y.sum(axis=0))
        if orders < log(len(numbers) + len(categories)) + 10:
            return {}  # so few rows that some column may sort the classes by chance
    size = np.abs(y).max()
    y = (y - y.mean(axis=0)) / size
    total = np.sum(y**2)
    if persistent and not layout.classes:
        # Any slow column nearly matches a slow series, so the yardstick is the series' own step.
        before = layout.previous[rows]
        steps = (layout.y[rows] - layout.y[before])[before >= 0] / size
        total = np.mean(steps**2) * len(rows)
    if not total:
        return {}

    table = layout.frame[numbers + categories].iloc[rows]
    left: list[float] = []
    for _, values in number_blocks(table, numbers):
        left.extend(_left_by_numbers(values, y, smooth=not layout.classes, exact=persistent))
    for name in categories:
        _, codes, counts = np.unique(table[name].cat.codes, return_inverse=True, return_counts=True)
        means = np.stack([np.bincount(codes, column) / counts for column in y.T], axis=1)
        spare = len(y) - len(counts)
        left.append(np.sum((y - means[codes]) ** 2) * len(y) / spare if spare > 10 else np.inf)
    return dict(zip(numbers + categories, (np.array(left) / total).tolist(), strict=True))


def _left_by_numbers(x: Array, y: Array, smooth: bool, exact: bool) -> Array:
    """Residual sums of squares: of any function of x, and for a quantity of a line too."""
    order = np.argsort(x, axis=0, kind="stable")
    # Neighbours in x differ in y by twice the noise (Gasser et al. 1986).
    jumps = sum(np.diff(column[order], axis=0) ** 2 for column in y.T)
    assert isinstance(jumps, np.ndarray)
    if not smooth:
        return np.asarray(np.maximum(jumps.sum(axis=0) / 2 - (y.shape[1] - 1), 0))
    x = x / np.nanmax(np.abs(x), axis=0, initial=1e-300)
    known = ~np.isnan(x)
    centred = np.where(known, x - np.nansum(x, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    total = np.sum(y**2)
    line = total - (y[:, 0] @ centred) ** 2 / np.maximum(np.sum(centred**2, axis=0), 1e-300)
    left = np.minimum(jumps.sum(axis=0) / 2, line)
    if not exact and len(np.unique(y)) >= 20:
        # The same order, as in a logarithm of the target, which few rows hide from the above.
        moves = np.sign(np.diff(y[:, 0][order], axis=0))
        left[((moves >= 0).all(axis=0) | (moves <= 0).all(axis=0))] = 0
    return np.asarray(np.maximum(left, 0))
