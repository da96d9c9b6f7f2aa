"""Measures how nearly each column, by itself, determines the target."""

from math import lgamma, log

import numpy as np
import pandas as pd

from report.linear.arrays import Array
from report.study.caps import PREVIEW_ROWS
from report.study.encoding import number_blocks
from report.study.layout import Layout

SUSPECT = 0.05
"""The largest unexplained share at which any check speaks of a column."""


def unexplained_alone(
    layout: Layout, rows: Array, numbers: list[str], categories: list[str], persistent: bool
) -> dict[str, float]:
    """The share of the target's variance that each column leaves; 0 gives the target away."""
    # Shuffled, so that tied values do not inherit the file's order.
    rows = np.random.default_rng(0).permutation(rows)
    rivals = len(numbers) + len(categories)
    shares = _on_rows(layout, rows[:PREVIEW_ROWS], numbers, categories, persistent, rivals)
    # A sample finds the suspects, and all the rows decide.
    numbers, categories = (
        [n for n in names if shares[n] < SUSPECT] for names in (numbers, categories)
    )
    if len(rows) > PREVIEW_ROWS and numbers + categories:
        shares |= _on_rows(layout, rows, numbers, categories, persistent, rivals)
    return shares


def _on_rows(
    layout: Layout,
    rows: Array,
    numbers: list[str],
    categories: list[str],
    persistent: bool,
    rivals: int,
) -> dict[str, float]:
    y, before, quantity = (
        layout.target.indicators(rows),
        layout.previous[rows],
        layout.target.quantity,
    )
    steps = None
    if persistent and quantity is not None:
        # Any slow column nearly matches a slow series, so the yardstick is the series' own step.
        steps = np.where(before >= 0, quantity[rows] - quantity[before], np.nan)
    table = layout.frame[numbers + categories].iloc[rows]
    shares = _shares(table, numbers, categories, y, steps, rivals)
    # Gaps may give the target away, and may also hide that the rest of a column does.
    filled = table.notna()
    for name in filled.columns[(share := filled.mean()).between(0.3, 1, inclusive="left")]:
        known, number = filled[name].to_numpy(), name in numbers
        if share[name] * len(rows) >= 30:
            own = _shares(
                table.loc[known, [name]], [name] * number, [name] * (not number), y[known],
                None if steps is None else steps[known], rivals,
            )  # fmt: skip
            shares[name] = min(shares[name], own[name])
    return shares


def _shares(
    table: pd.DataFrame,
    numbers: list[str],
    categories: list[str],
    y: Array,
    steps: Array | None,
    rivals: int,
) -> dict[str, float]:
    classes, names = y.shape[1] > 1, numbers + categories
    if classes:
        orders = lgamma(len(y) + 1) - sum(lgamma(count + 1) for count in y.sum(axis=0))
        if orders < log(rivals) + 10:
            return dict.fromkeys(names, 1)  # so few rows that a column may sort them by chance
    size = np.abs(y).max() or 1
    y = (y - y.mean(axis=0)) / size
    total = np.sum(y**2) if steps is None else np.nanmean((steps / size) ** 2) * len(y)
    if not total > 0:
        return dict.fromkeys(names, 1)
    left: list[float] = []
    for _, values in number_blocks(table, numbers):
        left.extend(_left_by_numbers(values, y, smooth=not classes, exact=steps is not None))
    for name in categories:
        _, codes, counts = np.unique(table[name].cat.codes, return_inverse=True, return_counts=True)
        means = np.stack([np.bincount(codes, column) / counts for column in y.T], axis=1)
        spare = len(y) - len(counts)
        left.append(np.sum((y - means[codes]) ** 2) * len(y) / spare if spare > 10 else np.inf)
    return dict(zip(names, (np.array(left) / total).tolist(), strict=True))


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
