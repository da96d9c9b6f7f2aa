"""Pictures of how a model errs on unseen rows. They summarise: a report holds no rows."""

import math
from collections.abc import Iterator

import numpy as np

from report.linear.arrays import Array
from report.results.exhibits import Curves, Density, Exhibit, Matrix, line, rounded
from report.results.record import Facts

FEWEST_IN_CELL = 3
"""The usual threshold of statistical disclosure control: of two, each could find the other."""
MOST_HIDDEN = 0.1
"""The rows that are hidden are the worst predicted, so hiding more would flatter the model."""
FEWEST_BINS, MOST_BINS = 4, 30
ROUND_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def density(predicted: Array, actual: Array) -> list[Exhibit]:
    """Actual against predicted, on the finest grid that hides few rows; or none, for few rows."""
    if np.ptp(predicted) <= 1e-9 * np.ptp(actual):
        return []
    for edges in _round_grids(*np.quantile([predicted, actual], [0.01, 0.99])):
        counts = np.histogram2d(actual, predicted, [edges, edges])[0].astype(int)
        counts[counts < FEWEST_IN_CELL] = 0
        hidden = len(actual) - int(counts.sum())
        if hidden <= MOST_HIDDEN * len(actual):
            facts: Facts = {"rows": len(actual), "hidden": hidden}
            return [Density(key="density", facts=facts, edges=edges, counts=counts.tolist())]
    return []


def _round_grids(low: float, high: float) -> Iterator[list[float]]:
    """Edges that span the range, the finest first. Being round, they are no row's value."""
    if high <= low:
        return
    finest = math.floor(math.log10((high - low) / MOST_BINS))
    for step in (lead * 10.0**power for power in range(finest, finest + 3) for lead in ROUND_STEPS):
        first, last = math.floor(low / step), math.floor(high / step) + 1
        if FEWEST_BINS <= last - first <= MOST_BINS:
            yield [float(f"{count * step:.15g}") for count in range(first, last + 1)]


def calibration(predicted: Array, actual: Array) -> list[Exhibit]:
    """Rows in bands of like predictions: the mean outcome, and where 80% of outcomes fell."""
    bands = np.array_split(np.argsort(predicted, kind="stable"), min(10, len(actual) // 5))
    x = [predicted[band].mean() for band in bands]
    if np.ptp(x) <= 1e-9 * np.ptp(actual):
        return []
    spread = [tuple(rounded(np.quantile(actual[band], [0.1, 0.9]))) for band in bands]
    means = line("actual", x, [actual[band].mean() for band in bands])
    ideal = line("ideal", [x[0], x[-1]], [x[0], x[-1]])
    lines = [means.model_copy(update={"band": spread}), ideal.model_copy(update={"dashed": True})]
    facts = {"bias": float(np.mean(predicted - actual)), "rows": len(actual)}
    return [Curves(key="calibration", facts={**facts}, panels={"": lines})]


def residuals(errors: Array) -> Curves:
    """The share of rows at each size of error (actual − predicted), with the tails folded in."""
    low, high = np.quantile(errors, [0.01, 0.99])
    reach = max(-low, high) or 1
    bins = int(np.clip(np.sqrt(len(errors)), 5, 25)) | 1
    counts, edges = np.histogram(errors.clip(-reach, reach), bins, (-reach, reach))
    half, most = np.quantile(np.abs(errors), [0.5, 0.9])
    return Curves(
        key="residuals",
        facts={"half_within": float(half), "most_within": float(most), "rows": len(errors)},
        panels={"": [line("rows", (edges[1:] + edges[:-1]) / 2, counts / len(errors))]},
    )


def roc(chances: Array, actual: Array, classes: list[str]) -> list[Exhibit]:
    from sklearn.metrics import roc_curve

    lines = []
    commonest = np.argsort(-np.bincount(actual), kind="stable")[:6]
    for label in [1] if len(classes) == 2 else commonest:
        if 0 < np.sum(actual == label) < len(actual):
            false, true, _ = roc_curve(actual == label, chances[:, label])
            corners = np.unique(np.searchsorted(false + true, np.linspace(0, 2, 41)))
            curve = line(classes[label], false[corners], true[corners])
            lines.append(curve.model_copy(update={"literal": True}))
    chance = line("chance", [0, 1], [0, 1]).model_copy(update={"dashed": True})
    omitted = len(classes) - len(lines) if len(classes) > 2 else 0
    curves = Curves(key="roc", panels={"": [*lines, chance]}, square=True, omitted=omitted)
    return [curves] if lines else []


def confusion(chances: Array, actual: Array, classes: list[str]) -> Matrix:
    """Rows are the true classes, and columns the predicted ones."""
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (actual, chances.argmax(axis=1)), 1)
    return Matrix(
        key="confusion",
        facts={"right": int(counts.trace()), "rows": len(actual)},
        rows=classes,
        columns=classes,
        values=[[*row] for row in counts.tolist()],
    )
