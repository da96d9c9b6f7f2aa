"""Pictures of how a model errs on unseen rows. They summarise: a report holds no rows."""

import math

import numpy as np

from report.linear.arrays import Array
from report.results.exhibits import Curves, Density, Exhibit, Matrix, line, rounded
from report.results.record import Facts

FEWEST_IN_CELL = 3
"""The usual threshold of statistical disclosure control: of two, each could find the other."""
MOST_HIDDEN = 0.1
"""The rows that are hidden are the worst predicted, so hiding more would flatter the model."""
FEWEST_BINS, MOST_BINS = 4, 30
ROWS_A_BAND = 15
ROUND_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)
DENSITY_TAIL, ERRORS_TAIL = 0.005, 0.01


def density(predicted: Array, actual: Array) -> list[Exhibit]:
    """Actual against predicted, on the finest grid that hides few rows; or none, for few rows.

    It counts rows whatever their weights, since it is rows that must not be singled out.
    """
    if np.ptp(predicted) <= 1e-9 * np.ptp(actual):
        return []
    for bins in range(MOST_BINS, FEWEST_BINS - 1, -1):
        across, up = _round_edges(predicted, bins), _round_edges(actual, bins)
        if min(len(across), len(up)) <= FEWEST_BINS - 1:
            break
        counts = np.histogram2d(actual, predicted, [up, across])[0].astype(int)
        counts[counts < FEWEST_IN_CELL] = 0
        hidden = len(actual) - int(counts.sum())
        if hidden <= MOST_HIDDEN * len(actual):
            facts: Facts = {"rows": len(actual), "hidden": hidden}
            grid = {"x_edges": across, "y_edges": up, "counts": counts.tolist()}
            return [Density(key="density", facts=facts, **grid)]
    return []


def _usual_range(values: Array, tail: float) -> tuple[float, float]:
    """Without a tail of at least a cell's rows at each end, so that it tells of no extreme row."""
    ordered = np.sort(values)
    outside = min(max(FEWEST_IN_CELL - 1, int(tail * len(values))), (len(values) - 1) // 2)
    return float(ordered[outside]), float(ordered[-1 - outside])


def _round_edges(values: Array, bins: int) -> list[float]:
    """Of about so many cells. Whole numbers, such as ratings, lie in the middle of theirs."""
    low, high = _usual_range(values, DENSITY_TAIL)
    if high <= low:
        return []
    whole, least = not np.any(values % 1), (high - low) / bins
    power = 10.0 ** math.floor(math.log10(least))
    step = next(lead * power for lead in ROUND_STEPS if lead * power >= least)
    step, shift = (math.ceil(step), 0.5) if whole else (step, 0)
    counts = range(math.floor(low / step), math.floor(high / step) + 2)
    return [float(f"{count * step - shift:.15g}") for count in counts]


def quantiles(values: Array, shares: list[float], weights: Array) -> Array:
    """With equal weights these are the usual, linearly interpolated ones."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    places = middles[0] + np.array(shares) * np.ptp(middles)
    return np.asarray(np.interp(places, middles, values[order]))


def calibration(predicted: Array, actual: Array, weights: Array) -> list[Exhibit]:
    """Rows in bands of like predictions: the mean outcome, and where 80% of outcomes fell."""
    bands = np.array_split(np.argsort(predicted, kind="stable"), min(10, len(actual) // 5))
    x = [np.average(predicted[band], weights=weights[band]) for band in bands]
    if np.ptp(x) <= 1e-9 * np.ptp(actual):
        return []
    y = [np.average(actual[band], weights=weights[band]) for band in bands]
    spread = [tuple(rounded(quantiles(actual[band], [0.1, 0.9], weights[band]))) for band in bands]
    means = line("actual", x, y).model_copy(update={"band": spread})
    ideal = line("ideal", [x[0], x[-1]], [x[0], x[-1]], dashed=True)
    bias = float(np.average(predicted - actual, weights=weights))
    facts: Facts = {"bias": bias, "rows": len(actual)}
    return [Curves(key="calibration", facts=facts, panels={"": [means, ideal]})]


def residuals(errors: Array, weights: Array) -> Curves:
    """The share of rows at each size of error (actual − predicted), with the tails folded in."""
    low, high = _usual_range(errors, ERRORS_TAIL)
    reach = max(-low, high) or 1
    bins = int(np.clip(np.sqrt(len(errors)), 5, 25)) | 1
    counts, edges = np.histogram(errors.clip(-reach, reach), bins, (-reach, reach), weights=weights)
    half, most = quantiles(np.abs(errors), [0.5, 0.9], weights)
    return Curves(
        key="residuals",
        facts={"half_within": float(half), "most_within": float(most), "rows": len(errors)},
        panels={"": [line("rows", (edges[1:] + edges[:-1]) / 2, counts / weights.sum())]},
        percent_axes="y",
    )


def gains(chances: Array, happened: Array, weights: Array) -> list[Exhibit]:
    """The share of the events that the highest-scored rows hold. Tied rows count evenly."""
    if not happened.any() or not np.ptp(chances):
        return []
    ranks = np.unique(-chances, return_inverse=True)[1]
    rows, events = (
        np.append(0, np.cumsum(np.bincount(ranks, part))) / part.sum()
        for part in (weights, weights * happened)
    )
    x = np.linspace(0, 1, 51)
    guessing = line("chance", [0, 1], [0, 1], dashed=True)
    facts: Facts = {
        "top_tenth": float(np.interp(0.1, rows, events)),
        "rate": float(np.average(happened, weights=weights)),
        "events": int(happened.sum()),
    }
    panels = {"": [line("model", x, np.interp(x, rows, events)), guessing]}
    return [Curves(key="gains", facts=facts, panels=panels, percent_axes="xy")]


def chance_calibration(chances: Array, happened: Array, weights: Array) -> list[Exhibit]:
    """How often the event happened, in bands of like chances. A band is a tenth of the rows or a
    tenth of the expected events, so that a rare event's high chances are seen too."""
    order = np.argsort(chances, kind="stable")
    count = min(10, len(chances) // ROWS_A_BAND)
    if count < 2 or not np.ptp(chances):
        return []
    mass = np.cumsum(1 / len(chances) + chances[order] / chances.sum())
    bands = np.split(order, np.searchsorted(mass, np.linspace(0, 2, count + 1)[1:-1]))
    x, y = (
        [
            np.average(values[band], weights=weights[band])
            for band in bands
            if len(band) >= FEWEST_IN_CELL
        ]
        for values in (chances, happened)
    )
    ideal = line("ideal", [x[0], x[-1]], [x[0], x[-1]], dashed=True)
    expected, actual = (float(np.average(one, weights=weights)) for one in (chances, happened))
    facts: Facts = {"expected": expected, "actual": actual}
    panels = {"": [line("happened", x, y), ideal]}
    return [Curves(key="chance_calibration", facts=facts, panels=panels, percent_axes="xy")]


def roc(
    chances: Array, actual: Array, weights: Array, classes: list[str], event: int
) -> list[Exhibit]:
    from sklearn.metrics import roc_curve

    lines = []
    commonest = np.argsort(-np.bincount(actual), kind="stable")[:6]
    for label in [event] if len(classes) == 2 else commonest:
        if 0 < np.sum(actual == label) < len(actual):
            false, true, _ = roc_curve(actual == label, chances[:, label], sample_weight=weights)
            corners = np.unique(np.searchsorted(false + true, np.linspace(0, 2, 41)))
            curve = line(classes[label], false[corners], true[corners])
            lines.append(curve.model_copy(update={"literal": True}))
    chance = line("chance", [0, 1], [0, 1], dashed=True)
    omitted = len(classes) - len(lines) if len(classes) > 2 else 0
    curves = Curves(
        key="roc", panels={"": [*lines, chance]}, percent_axes="xy", square=True, omitted=omitted
    )
    return [curves] if lines else []


def confusion(chances: Array, actual: Array, weights: Array, classes: list[str]) -> Matrix:
    """Rows are the true classes, and columns the predicted ones."""
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (actual, chances.argmax(axis=1)), weights / weights.mean())
    return Matrix(
        key="confusion",
        facts={"right": round(counts.trace()), "rows": len(actual)},
        rows=classes,
        columns=classes,
        values=[[*row] for row in counts.tolist()],
    )
